import type { Usage } from './prices.ts';

export interface Billed {
  name: string;
}

export interface Flow extends Billed {
  /** The list price of a million, in dollars. It is the price reached plus 10 cents, which is less than a read unit. */
  atMost: number;
}

/** Each is a test of `test/e2e/everyday-flows.test.ts`. */
export const FLOWS = {
  polled: { name: 'message, polled', atMost: 12.77 },
  polledStream: { name: 'message, polled, in a stream', atMost: 11.93 },
  polledShort: { name: 'message of 300 bytes, polled', atMost: 11.52 },
  idempotent: { name: 'message with an Idempotency-Key', atMost: 14.14 },
  pushed: { name: 'message to a mail webhook', atMost: 21.99 },
  pushedStream: { name: 'message to a mail webhook, in a stream', atMost: 21.12 },
  webhook: { name: 'message reported to a webhook', atMost: 33.87 },
  ntfy: { name: 'message reported to ntfy', atMost: 33.99 },
  slack: { name: 'message reported to Slack', atMost: 33.99 },
  openclaw: { name: 'message reported to OpenClaw', atMost: 33.87 },
  runner: { name: 'message that starts a runner', atMost: 45.54 },
  directive: { name: 'directive that starts a runner, and its ack', atMost: 39.45 },
  conversation: { name: 'question and reply, to mail webhooks', atMost: 70.1 },
  quietCheck: { name: 'scheduled check, nothing new', atMost: 14.83 },
  reminder: { name: 'reminder: set, wake, ack', atMost: 41.17 },
  emptyPoll: { name: 'poll of an empty inbox', atMost: 2.54 },
} satisfies Record<string, Flow>;

/** Measured by `test/aws/idle-bill.test.ts`. */
export const MONTHS = {
  idle: { name: 'Idle' },
  sparePolling: { name: "Lambda's further pollers" },
  runner: { name: 'An idle runner' },
  tab: { name: 'A console tab that is always in view' },
  flood: { name: 'A flood of keyless requests on one route' },
  floodOfAll: { name: 'The same on every route' },
} satisfies Record<string, Billed>;

declare module 'vitest' {
  interface TaskMeta {
    /** What a test hands to `npm run cost`, by name. */
    bill?: Record<string, Usage>;
  }
}
