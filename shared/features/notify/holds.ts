// What may not be sent now is held. When it may, it goes out together, as one digest.

import { handleJob, type JobHandler, type JobRun } from '../../kernel/jobs/handler.ts';
import { cancelJob, type JobKind, requestJob } from '../../kernel/jobs/job.ts';
import type { Decide } from '../../kernel/transactions/transact.ts';
import { Transaction } from '../../kernel/transactions/transaction.ts';
import { chunksOf } from '../../platform/chunks.ts';
import { isoTime, MINUTE_MS } from '../../platform/clock.ts';
import { firstFitting, type Rows, readValues, rows } from '../../platform/rows.ts';
import type { Traits } from './filters.ts';
import {
  deliverNotification,
  HISTORY_MS,
  type Notification,
  newId,
  notificationsOf,
  paramsOf,
  saveNotification,
  schedule,
} from './notification.ts';
import { quietEndMs, readQuietHours, type ZonedHours } from './quiet-hours.ts';
import { type Address, findRecipient, type Recipient } from './recipient.ts';
import { readSettings, type Target } from './settings.ts';
import { takes, workingOf } from './targets.ts';
import { exchangeKey, pauseEndMs, spendWake } from './wake-budget.ts';

const MAX_PER_DIGEST = 250;
const MAX_DIGEST_BYTES = 1_000_000;
/** A digest has no buttons, so where there are any, this many pieces of open work are left out of it. */
const MAX_APART = 5;
const POINTERS_PER_COMMIT = 90;
/** Each takes its pointer, its row and its job. */
const RESUMED_PER_COMMIT = 30;
/** A digest that is still being gathered goes out this much later if its worker dies. */
const GATHERING_MS = 5 * MINUTE_MS;

interface Held
  extends Traits,
    Pick<Notification, 'id' | 'sizeBytes' | 'isUrgent' | 'isFromAgent' | 'isOptIn'> {
  /** It cannot join a digest: it is one, may have been sent somewhere under its own id, or has a format of its own. */
  goesAlone?: boolean;
  mayHaveButtons?: boolean;
}

export interface Hold {
  /** Without it, until the recipient's settings change. */
  untilMs?: number;
  reason: string;
}

const heldFor = ({ team, id }: Address): Rows<Held> => rows('jobs', 'held', team, id);

const releaseHeld: JobKind<{ team: string; recipientId: string }> = {
  name: 'notify.release',
  worker: 'deliver',
};

/** Has what is held looked at again, by default now, as when the reason for holding it has changed. */
export function requestRelease(tx: Transaction, { team, id }: Address, atMs?: number): void {
  requestJob(tx, releaseHeld, { team, recipientId: id }, atMs);
}

const isUntried = ({ attempts, isQueued, covers }: Notification): boolean =>
  attempts.length === 0 && !isQueued && !covers;

const passes = (quiet: ZonedHours | undefined, { isUrgent }: Held): boolean =>
  isUrgent === true && !quiet?.holdsUrgent;

/** Undefined means go ahead. A first try then counts against the wake budget. */
export async function reasonToHold(
  reads: Transaction,
  to: Recipient,
  notification: Notification,
  working: readonly Target[],
  spend: (decide: Decide<number | undefined>) => Promise<number | undefined>,
): Promise<Hold | undefined> {
  if (working.length === 0) return { reason: 'Its targets are suspended or disabled.' };
  const quiet = await readQuietHours(reads, to);
  const quietMs = passes(quiet, notification) ? undefined : quietEndMs(quiet, reads.nowMs);
  if (quietMs) return { untilMs: quietMs, reason: `It is quiet hours until ${isoTime(quietMs)}.` };
  if (to.kind !== 'agent' || !notification.isFromAgent || !isUntried(notification)) return undefined;
  const pauseMs = await spend((tx) => spendWake(tx, to));
  return pauseMs ? { untilMs: pauseMs, reason: 'The wake budget is spent.' } : undefined;
}

export function hold(
  tx: Transaction,
  to: Address,
  notification: Notification,
  { untilMs, reason }: Hold,
): void {
  const { id, type, priority, isRoutine, sizeBytes, isUrgent, isOptIn, need, createdAtMs } = notification;
  const outcome = notification.outcome === 'delivered' ? 'delivered' : 'held';
  const isFromAgent = isUntried(notification) && notification.isFromAgent;
  const goesAlone = isOptIn || notification.mayHaveGone || !isUntried(notification);
  saveNotification(tx, to, { ...notification, outcome, reason, nextAtMs: untilMs });
  tx.put(
    heldFor(to).at(id),
    {
      id,
      type,
      priority,
      isRoutine,
      sizeBytes,
      isUrgent,
      isFromAgent,
      isOptIn,
      goesAlone,
      mayHaveButtons: !!need && type !== 'check.report',
    },
    { expiresAtMs: createdAtMs + HISTORY_MS },
  );
  // Even with no time to wait for, since the settings may have changed while this was being decided.
  requestRelease(tx, to, untilMs);
}

/** The oldest that fit in one message, and always at least one. */
export function firstBatch<T extends Pick<Held, 'sizeBytes'>>(waiting: readonly T[], most: number): T[] {
  return firstFitting(waiting.slice(0, most), MAX_DIGEST_BYTES, ({ sizeBytes }) => sizeBytes);
}

/** When each may go: zero for now, and never while no target for it works. Undefined if no target works at all. */
async function releaseTimes(
  reads: Transaction,
  address: Address,
): Promise<((item: Held) => number) | undefined> {
  const [to, { targets }, quiet, exchange] = await Promise.all([
    findRecipient(reads, address),
    readSettings(reads, address),
    readQuietHours(reads, address),
    reads.get(exchangeKey(address)),
  ]);
  if (!to) return () => 0;
  const working = await workingOf(reads, to, targets);
  if (targets.length > 0 && working.length === 0) return undefined;
  const quietMs = quietEndMs(quiet, reads.nowMs);
  return (item) => {
    const meant = targets.filter((target) => takes(target, item));
    if (meant.length === 0) return 0;
    if (!meant.some((target) => working.includes(target))) return Number.POSITIVE_INFINITY;
    return Math.max((!passes(quiet, item) && quietMs) || 0, (item.isFromAgent && pauseEndMs(exchange)) || 0);
  };
}

async function resume(tx: Transaction, to: Address, batch: readonly Held[]): Promise<void> {
  for (const { id } of batch) tx.delete(heldFor(to).at(id));
  for (const found of await tx.getMany(batch.map(({ id }) => notificationsOf(to).at(id)))) {
    const outcome = found?.outcome === 'held' ? 'pending' : found?.outcome;
    if (found && outcome) schedule(tx, to, { ...found, outcome, nextAtMs: undefined });
  }
}

/** After every commit, each held notification is in exactly one place: its pointer, or the digest. */
async function sendDigest({ hub, step }: JobRun, to: Address, parts: readonly Held[]): Promise<void> {
  const nowMs = hub.clock.nowMs();
  const gatheredByMs = nowMs + GATHERING_MS;
  const digest: Notification = {
    id: newId(hub, nowMs),
    type: 'digest',
    createdAtMs: nowMs,
    sizeBytes: parts.reduce((bytes, { sizeBytes }) => bytes + sizeBytes, 0),
    isUrgent: parts.some(({ isUrgent }) => isUrgent),
    outcome: 'pending',
    nextAtMs: gatheredByMs,
    attempts: [],
  };
  const batches = chunksOf(parts, POINTERS_PER_COMMIT);
  for (const batch of batches) {
    await step(async (tx) => {
      const sofar = (await tx.get(notificationsOf(to).at(digest.id))) ?? digest;
      const covers = [...(sofar.covers ?? []), ...batch.map(({ id }) => id)];
      const isWhole = batch === batches.at(-1);
      for (const { id } of batch) tx.delete(heldFor(to).at(id));
      if (isWhole && batches.length > 1)
        cancelJob(tx, deliverNotification, paramsOf(to, digest.id), gatheredByMs);
      schedule(tx, to, { ...sofar, covers, nextAtMs: isWhole ? undefined : gatheredByMs });
    });
  }
}

export const release: JobHandler = handleJob(releaseHeld, async (job) => {
  const to = { team: job.params.team, id: job.params.recipientId };
  const reads = new Transaction(job.hub);
  const freeAtMs = await releaseTimes(reads, to);
  if (!freeAtMs) return;
  const held = await readValues(job.hub.store, heldFor(to));
  const free = held.filter((item) => freeAtMs(item) === 0);
  const hasButtons = (await readSettings(reads, to)).targets.some((target) => target.hasButtons);
  const apart = free.filter(({ mayHaveButtons }) => hasButtons && mayHaveButtons).slice(0, MAX_APART);
  const isAlone = (item: Held): boolean => item.goesAlone || apart.includes(item);
  const alone = free.filter(isAlone).slice(0, MAX_PER_DIGEST);
  const together = firstBatch(
    free.filter((item) => !isAlone(item)),
    MAX_PER_DIGEST,
  );
  for (const batch of chunksOf(alone, RESUMED_PER_COMMIT)) await job.step((tx) => resume(tx, to, batch));
  await sendDigest(job, to, together);
  const sent = new Set([...alone, ...together]);
  await job.finish((tx) => {
    for (const atMs of new Set(held.filter((item) => !sent.has(item)).map(freeAtMs)))
      if (Number.isFinite(atMs)) requestRelease(tx, to, atMs);
  });
});
