// What a connector implements to be a kind of target. `shared/connectors/target-kinds.ts` lists the kinds.
// A kind only translates: retries, timeouts, holds, health and history are the same for all.

import type { Subscriber } from '../../kernel/events/events.ts';
import type { JobHandler } from '../../kernel/jobs/handler.ts';
import type { Operation } from '../../kernel/operations/operation.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import type { Hub } from '../../platform/hub.ts';
import type { Envelope } from './envelope.ts';
import type { Notification } from './notification.ts';
import type { Address, Recipient } from './recipient.ts';
import type { Target } from './settings.ts';
import type { Credentials } from './targets.ts';

/** One try of a notification at one target. */
export interface Outgoing extends Envelope {
  hub: Hub;
  /** Never committed. */
  reads: Transaction;
  to: Recipient;
  target: Target;
  url: string;
  /** The same on every try. */
  id: string;
  nowMs: number;
  /** The target's own first. A second is that of someone else who lists the same URL. */
  secrets: string[];
}

export interface Post {
  headers: Record<string, string>;
  body: string;
  /** Committed before the request goes out, for what its answer may depend on, such as a button. */
  prepare?(tx: Transaction): unknown;
}

/** What an answer other than a 2xx means. Without `isFinal`, it is tried again. */
export interface Rejection {
  /** The service's own name for it. Plain words only, so that no secret is repeated. */
  cause?: string;
  /** This notification will never be accepted. */
  isFinal?: boolean;
  /** Nor will any other, so the target is disabled. */
  isGone?: boolean;
}

interface Kind {
  /** Stored with each target, so it must not change. */
  readonly type: string;
  readonly operations?: readonly Operation[];
  /** They run in the `deliver` worker. */
  readonly jobs?: readonly JobHandler[];
  readonly subscribers?: readonly Subscriber[];
  /** Joins the commit in which `notify remove` takes a target of this kind away. */
  onRemoval?(tx: Transaction, to: Address): unknown;
}

/** A target that the hub posts to. */
export interface PostingKind extends Kind {
  /**
   * For a kind that people list with `notify add`: what to keep of a URL that the hub may call, or a refusal.
   * A kind without it is set up by its own operations.
   */
  setUp?(hub: Hub, url: URL): { url: URL; secret?: string };
  /** For a kind that has buttons: throws a refusal if they would not be safe at this address. */
  admitButtons?(hub: Hub, credentials: Credentials): void;
  /** Part of `notify test`: why a tap would fail or be unsafe, if it would. */
  testButtons?(hub: Hub, target: Target, credentials: Credentials): Promise<string | undefined>;
  format(outgoing: Outgoing): Post | Promise<Post>;
  readRejection(status: number, body: string): Rejection;
}

/** A target with no address, which fetches its notifications and reports how they went. */
export interface QueueKind extends Kind {
  /** For the history, while a notification is in the queue. */
  readonly waitingReason: string;
  enqueue(tx: Transaction, to: Address, notification: Notification): Promise<void>;
}

export type TargetKind = PostingKind | QueueKind;

export const isQueue = (kind: TargetKind): kind is QueueKind => 'enqueue' in kind;

export function kindOf(kinds: readonly TargetKind[], { type }: { type: string }): TargetKind {
  const kind = kinds.find((known) => known.type === type);
  if (!kind) throw new Error(`This hub has no target of the type ${type}.`);
  return kind;
}
