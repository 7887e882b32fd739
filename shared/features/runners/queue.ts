// The notifications that wait for an agent's runner. Stored names are those of `mailroom watch`, which came first.

import { isDeepStrictEqual } from 'node:util';
import type { Member } from '../../kernel/identity/member.ts';
import { setUpBy } from '../../kernel/identity/suspension.ts';
import { handleJob, type JobHandler } from '../../kernel/jobs/handler.ts';
import { type JobKind, requestJob } from '../../kernel/jobs/job.ts';
import type { MemberCall } from '../../kernel/operations/operation.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { conflict } from '../../platform/refusal.ts';
import { type Rows, readValues, rows } from '../../platform/rows.ts';
import { setUnlistedTarget } from '../notify/change-settings.ts';
import { liveParts, whyDropped } from '../notify/envelope.ts';
import { firstBatch } from '../notify/holds.ts';
import { type Attempt, HISTORY_MS, type Notification, notificationsOf } from '../notify/notification.ts';
import { abandon, record } from '../notify/outcome.ts';
import type { Address } from '../notify/recipient.ts';
import { withAttempts } from '../notify/retries.ts';
import { readMainSettings, type Target } from '../notify/settings.ts';

export const WATCH = 'watch';
export const WAITING_REASON = 'It waits for `mailroom run` or `mailroom watch` to start the agent.';

/** Ending one takes up to four of a commit's hundred rows. */
export const MAX_PER_RUN = 20;

export interface Queued extends Pick<Notification, 'id' | 'sizeBytes' | 'isUrgent'> {
  /** Runs of a preset that ended without settling it. */
  tries?: number;
}

export const queueOf = ({ team, id }: Address): Rows<Queued> => rows('jobs', 'watch-queue', team, id);

export const findWatch = async (tx: Transaction, to: Address): Promise<Target | undefined> =>
  (await readMainSettings(tx, to)).targets.find(({ id }) => id === WATCH);

/** Only a key that works can fetch anything, so using one confirms a watch that a replaced key set up. */
export async function setUpForCaller(call: MemberCall, watch: Target | undefined): Promise<void> {
  if (watch?.setUpBy === 'owner' || isDeepStrictEqual(watch?.setUpBy, setUpBy(call))) return;
  await setUnlistedTarget(call.tx, call.member, WATCH, { type: WATCH, setUpBy: setUpBy(call) });
}

export async function requireWatch(call: MemberCall): Promise<void> {
  const watch = await findWatch(call.tx, call.member);
  if (!watch)
    throw conflict(`Nothing is kept for a watch of ${call.member.name}: it was stopped, or never started.`);
  await setUpForCaller(call, watch);
}

export function putInQueue(tx: Transaction, to: Address, notification: Notification, tries?: number): void {
  const { id, sizeBytes, isUrgent, createdAtMs } = notification;
  tx.put(queueOf(to).at(id), { id, sizeBytes, isUrgent, tries }, { expiresAtMs: createdAtMs + HISTORY_MS });
}

export interface Batch {
  ids: string[];
  /** What those have left to say. */
  parts: Notification[];
  /** Whether anything was queued at all. If so, more may follow it. */
  wasQueued: boolean;
}

/**
 * DynamoDB can show a queue's row before the rest of its commit, which may hold the notification and its work.
 * So the drop depends on the row that seemed to be missing or settled.
 */
function drop(tx: Transaction, to: Member, id: string, notification: Notification | undefined): void {
  tx.delete(queueOf(to).at(id));
  const evidence = notification ? notification.need?.key : notificationsOf(to).at(id);
  if (evidence) tx.guard(evidence);
  if (notification) abandon(tx, to, notification, 'dropped', whyDropped(to, notification));
}

/** The oldest that are queued. Those with nothing left to say are dropped. */
export async function takeBatch(tx: Transaction, to: Member): Promise<Batch> {
  const queued = firstBatch(await readValues(tx.hub.store, queueOf(to), { limit: MAX_PER_RUN }), MAX_PER_RUN);
  const notifications = await tx.getMany(queued.map(({ id }) => notificationsOf(to).at(id)));
  const taken = await Promise.all(
    queued.map(async ({ id }, index) => {
      const notification = notifications[index];
      const parts = notification ? await liveParts(tx, to, notification) : [];
      if (parts.length === 0) drop(tx, to, id, notification);
      return { id, parts };
    }),
  );
  return {
    ids: taken.filter(({ parts }) => parts.length > 0).map(({ id }) => id),
    parts: taken.flatMap(({ parts }) => parts),
    wasQueued: queued.length > 0,
  };
}

/** Whether the queue is empty but for what this commit takes out of it. Call it last. */
export async function isEmptied(tx: Transaction, to: Address, ids: readonly string[]): Promise<boolean> {
  const queued = await readValues(tx.hub.store, queueOf(to), { limit: ids.length + 1 });
  return queued.every(({ id }) => ids.includes(id)) && (await readQueued(tx, to, ids)).length === 0;
}

/** Those of the ids that are still in the queue. */
export async function readQueued(
  tx: Transaction,
  to: Address,
  ids: readonly string[],
): Promise<{ queued: Queued; notification: Notification }[]> {
  const unique = [...new Set(ids)];
  const [entries, notifications] = await Promise.all([
    tx.getMany(unique.map(queueOf(to).at)),
    tx.getMany(unique.map(notificationsOf(to).at)),
  ]);
  return entries.flatMap((queued, index) => {
    const notification = notifications[index];
    return queued && notification ? { queued, notification } : [];
  });
}

export const attemptOf = (tx: Transaction, status: number | undefined, error?: string): Attempt => ({
  atMs: tx.nowMs,
  targetId: WATCH,
  target: WATCH,
  status,
  error,
});

/** An attempt with no error delivers it. After any other it stays in the queue. */
export function recordAttempt(tx: Transaction, to: Address, before: Notification, attempt: Attempt): void {
  const tried = withAttempts(before, [attempt]);
  if (!attempt.error) tx.delete(queueOf(to).at(before.id));
  record(tx, to, before, attempt.error ? tried : { ...tried, outcome: 'delivered', reason: undefined });
}

const emptyQueue: JobKind<{ team: string; recipientId: string }> = { name: 'watch.empty', worker: 'deliver' };

export function requestEmptying(tx: Transaction, { team, id }: Address): void {
  requestJob(tx, emptyQueue, { team, recipientId: id });
}

/** Ends what waits for a watch that was given up, so that nothing stays pending for ever. */
export const queueEmptying: JobHandler = handleJob(emptyQueue, ({ hub, params, finish }) =>
  finish(async (tx) => {
    const to = { team: params.team, id: params.recipientId };
    if (await findWatch(tx, to)) return;
    const queued = await readValues(hub.store, queueOf(to), { limit: MAX_PER_RUN });
    for (const { id } of queued) tx.delete(queueOf(to).at(id));
    for (const found of await tx.getMany(queued.map(({ id }) => notificationsOf(to).at(id)))) {
      const awaitsOnlyWatch = found?.outcome === 'pending' && found.nextAtMs === undefined;
      if (awaitsOnlyWatch) abandon(tx, to, found, 'nowhere', 'The watch was stopped.');
    }
    if (queued.length === MAX_PER_RUN) requestEmptying(tx, to);
  }),
);
