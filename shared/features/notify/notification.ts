import { type JobKind, type JobParams, requestJob } from '../../kernel/jobs/job.ts';
import type { StoredText } from '../../kernel/jobs/stored-text.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { DAY_MS } from '../../platform/clock.ts';
import { type Hub, perHub } from '../../platform/hub.ts';
import type { Worker } from '../../platform/nudges.ts';
import { type Rows, rows } from '../../platform/rows.ts';
import { sha256Hex } from '../../platform/secrets.ts';
import type { Key, Range } from '../../platform/store.ts';
import type { Traits } from './filters.ts';
import type { Address } from './recipient.ts';

export const HISTORY_MS = 30 * DAY_MS;
/** A recipient has at most this many requests in flight, so a target that hangs cannot fill a worker. */
const MAX_IN_FLIGHT = 32;

/** If an event's two copies differ, the outcome that comes first here counts. Only `failed` is an error. */
export const OUTCOMES = ['delivered', 'pending', 'held', 'failed', 'dropped', 'nowhere'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** A row that stands for unfinished work. Once it is gone, or stops matching, nothing is sent. */
export interface Need {
  key: Key;
  match?: Record<string, string | number | boolean>;
  /** For a row that counts progress instead: the work is unfinished until the number at `path` reaches this. */
  until?: { path: string[]; atLeast: number };
  /** A second row, which has to exist too. */
  subject?: Key;
  /** For the history, such as "The directive was acked or closed." */
  reason?: string;
}

export interface Attempt {
  atMs: number;
  targetId: string;
  /** Its type and origin, for people. */
  target: string;
  status?: number;
  /** Absent if the target accepted it. */
  error?: string;
  /** What its Retry-After asked for. */
  waitMs?: number;
  /** The target will never accept this notification. */
  isFinal?: boolean;
}

/**
 * A part of a notification that another row holds for as long as the history lasts, so that it is stored once.
 * The row's `field` is the JSON of an object with a `text`. That is added to the data's `field`, and to the text.
 */
export interface Enclosure {
  key: Key;
  field: string;
}

/** A job to request once the notification has ended. */
interface FollowUp {
  name: string;
  worker: Worker;
  lock?: string;
  params: JobParams;
}

/** One recipient's copy of an event. The row is its outbox entry first, and its history afterwards. */
export interface Notification extends Traits {
  /** Sorts by time. Both copies of an event have the same. */
  id: string;
  createdAtMs: number;
  /** The start of the text. */
  headline?: string;
  /** The JSON of a `Content`. A digest has neither this nor a headline, and has `covers` instead. */
  content?: StoredText;
  enclosure?: Enclosure;
  sizeBytes: number;
  /** The held notifications that this one stands for, and those of them that were still needed. */
  covers?: string[];
  carried?: string[];
  isUrgent?: boolean;
  isFromAgent?: boolean;
  need?: Need;
  followUp?: FollowUp;
  /** Only a target that opts in to its type gets it. */
  isOptIn?: boolean;
  /** The ids of targets that the event's other copy goes to, and the recipient of that copy. */
  leavesOut?: string[];
  cosignerId?: string;
  /** The agent's `assignedAtMs` when this was made. If it differs now, the agent has passed to another person. */
  assignedAtMs?: number;
  outcome: Outcome;
  reason?: string;
  /** When it is released or tried again. */
  nextAtMs?: number;
  /** Set once it is in the queue of a target that fetches its notifications. */
  isQueued?: boolean;
  /** Set once it is held after a try that was cut short, and so may have posted it without a record. */
  mayHaveGone?: boolean;
  /** Rounds of attempts that left a target unreached. */
  failures?: number;
  attempts: Attempt[];
}

export interface Content {
  data: Record<string, unknown>;
  text: string;
}

export const headlineOf = (text: string): string => /.{0,120}/u.exec(text.trim())?.[0] ?? '';

export type CopyParams = { team: string; recipientId: string; id: string };

export const notificationsOf = ({ team, id }: Address): Rows<Notification> =>
  rows('jobs', 'notification', team, id);

/** What failed for good, and was neither retried nor dismissed. */
export const failuresIn = (team: string): Rows<CopyParams> => rows('jobs', 'undelivered', team);
export const failureKey = ({ team, id: recipientId }: Address, id: string): Key<CopyParams> =>
  failuresIn(team).at(`${id}/${recipientId}`);

/** The serial picks a delivery's sublock. Each process starts at another, or all would compete for the first few. */
const serials = perHub((hub) => ({ next: Math.floor(hub.random.fraction() * MAX_IN_FLIGHT) }));
const base36 = (value: number, digits: number): string => value.toString(36).padStart(digits, '0');

/** The time, then a serial that orders the ids of one millisecond, then random digits. */
export function newId(hub: Hub, nowMs: number): string {
  return base36(nowMs, 9) + base36(serials(hub).next++ % 36 ** 4, 4) + hub.random.hex(3);
}

/** The id of the only notification about `subject`, so that it can be found without a search. */
export const idFor = (subject: string, atMs: number): string =>
  base36(atMs, 9) + sha256Hex(subject).slice(0, 10);

export const createdAtMsOf = (id: string): number => Number.parseInt(id.slice(0, 9), 36);

export const idsSince = (atMs: number): Range => ({ from: base36(atMs, 9) });

export const deliverNotification: JobKind<CopyParams> = {
  name: 'notify.deliver',
  worker: 'deliver',
  isDelay: true,
  lockOn: ({ team, recipientId }) => `notify/${team}/${recipientId}`,
  sublockOf: ({ id }) => Number.parseInt(id.slice(9, 13), 36) % MAX_IN_FLIGHT,
};

/** The first try for a recipient whose targets only queue. It joins the commit that requests it, if it can. */
export const queueNotification: JobKind<CopyParams> = { ...deliverNotification, name: 'notify.queue' };

export const paramsOf = ({ team, id: recipientId }: Address, id: string): CopyParams => ({
  team,
  recipientId,
  id,
});

export function saveNotification(tx: Transaction, to: Address, notification: Notification): void {
  tx.put(notificationsOf(to).at(notification.id), notification, {
    expiresAtMs: notification.createdAtMs + HISTORY_MS,
  });
}

/** Saves it, and has it delivered at its `nextAtMs`, or at once. */
export function schedule(
  tx: Transaction,
  to: Address,
  notification: Notification,
  kind = deliverNotification,
): void {
  saveNotification(tx, to, notification);
  requestJob(tx, kind, paramsOf(to, notification.id), notification.nextAtMs);
}
