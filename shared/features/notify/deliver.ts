// The one way by which a notification reaches a target of any kind: drop it, hold it, or try it, and record which.

import { handleJob, type JobHandler, type JobRun } from '../../kernel/jobs/handler.ts';
import { type Decide, transact } from '../../kernel/transactions/transact.ts';
import { Transaction } from '../../kernel/transactions/transaction.ts';
import { envelopeOf, liveParts, whyDropped } from './envelope.ts';
import { hold, reasonToHold } from './holds.ts';
import {
  type CopyParams,
  deliverNotification,
  type Notification,
  notificationsOf,
  queueNotification,
} from './notification.ts';
import { abandon, record } from './outcome.ts';
import { post, type Tried } from './post.ts';
import { findRecipient, type Recipient } from './recipient.ts';
import { afterRound, leftToTry } from './retries.ts';
import { readSettings, type Target } from './settings.ts';
import { withEarlierShare } from './shared-urls.ts';
import { noteHealth } from './target-health.ts';
import { isQueue, kindOf, type TargetKind } from './target-kind.ts';
import { chainsOf, takes, workingOf } from './targets.ts';

type Change = (tx: Transaction, current: Notification) => unknown;

interface Delivery {
  reads: Transaction;
  kinds: readonly TargetKind[];
  to: Recipient;
  id: string;
  parts: Notification[];
}

type Commit = <T>(decide: Decide<T>) => Promise<T>;

/** Where a delivery reads and writes: in a job of its own, or all in the commit that it joins. */
interface Course {
  params: CopyParams;
  isRetry?: boolean;
  reads: Transaction;
  step: Commit;
  finish: Commit;
  /** For the wake budget, which all of a recipient's deliveries compete for. */
  spend: Commit;
}

/** Makes a notification that is first stored with the outcome of its first try. */
type Unsaved = (reads: Transaction, to: Recipient) => Promise<Notification>;

/** A delivered one may still be owed to some of its targets. */
const mayBeTried = (found: Notification | undefined): found is Notification =>
  found?.outcome === 'pending' || found?.outcome === 'delivered';

/** Posts to each target in turn, until one accepts. */
async function tryChain(
  { reads, kinds, to, id, parts }: Delivery,
  chain: readonly Target[],
): Promise<Tried[]> {
  const tries: Tried[] = [];
  for (const target of chain) {
    const kind = kindOf(kinds, target);
    if (isQueue(kind)) continue;
    const taken = parts.filter((part) => takes(target, part));
    const cosignerId = taken.find((part) => part.cosignerId)?.cosignerId;
    const tried = await post(reads, kind, target, {
      to,
      id,
      cosignerId,
      envelope: await envelopeOf(reads, to, taken),
    });
    tries.push(tried);
    if (!tried.attempt.error) break;
  }
  return tries;
}

async function deliver(
  kinds: readonly TargetKind[],
  course: Course,
  makeUnsaved?: Unsaved,
): Promise<unknown> {
  const { reads } = course;
  const { team, recipientId, id } = course.params;
  const address = { team, id: recipientId };
  const key = notificationsOf(address).at(id);
  const [to, saved, settings] = await Promise.all([
    findRecipient(reads, address),
    reads.get(key),
    readSettings(reads, address),
  ]);
  const notification = saved ?? (to && (await makeUnsaved?.(reads, to)));
  if (!mayBeTried(notification)) return;
  const live = to ? await liveParts(reads, to, notification) : [];
  const commit = (run: Commit, change: Change): Promise<void> =>
    run(async (tx) => {
      // The history of a member who was removed meanwhile gets no new row.
      const current = saved ? await tx.get(key) : (await findRecipient(tx, address)) && notification;
      if (mayBeTried(current))
        await change(tx, { ...current, carried: current.covers && live.map((part) => part.id) });
    });
  const finish = (change: Change): Promise<void> => commit(course.finish, change);

  if (!to || live.length === 0)
    return finish((tx, current) => abandon(tx, address, current, 'dropped', whyDropped(to, current)));
  const parts = await Promise.all(live.map((part) => withEarlierShare(reads, to, part)));
  const meant = settings.targets.filter((target) => parts.some((part) => takes(target, part)));
  if (meant.length === 0) {
    const isFiltered = !notification.isOptIn && settings.targets.some(({ filter }) => filter);
    const reason = isFiltered ? 'No target takes its type or priority.' : 'No target is set.';
    return finish((tx, current) => abandon(tx, to, current, 'nowhere', reason));
  }
  const working = await workingOf(reads, to, meant);
  const held = await reasonToHold(reads, to, notification, working, course.spend);
  const mayHaveGone = course.isRetry || notification.mayHaveGone;
  if (held) return finish((tx, current) => hold(tx, to, { ...current, mayHaveGone }, held));

  // Before anything is posted, so that a target that hangs does not keep the queue's reader waiting.
  const queues = working.map((target) => kindOf(kinds, target)).filter(isQueue);
  if (queues.length > 0 && !notification.isQueued) {
    const isOnlyQueued = queues.length === working.length;
    await commit(isOnlyQueued ? course.finish : course.step, async (tx, current) => {
      for (const queue of queues) await queue.enqueue(tx, to, current);
      record(tx, to, current, {
        ...current,
        isQueued: true,
        nextAtMs: undefined,
        reason: queues[0]?.waitingReason,
      });
    });
    if (isOnlyQueued) return;
  }
  const chains = leftToTry(chainsOf(settings.targets), notification.attempts);
  const tries = await Promise.all(
    chains.map((chain) =>
      tryChain(
        { reads, kinds, to, id, parts },
        chain.filter((target) => working.includes(target)),
      ),
    ),
  );
  return finish((tx, current) => {
    const attempts = tries.map((chain) => chain.map(({ attempt }) => attempt));
    const round = {
      attempts,
      waitingReason: queues[0]?.waitingReason,
      nowMs: tx.nowMs,
      chance: tx.hub.random.fraction(),
    };
    record(tx, to, current, afterRound(current, round));
    return noteHealth(tx, to, tries.flat());
  });
}

export function runDelivery(
  kinds: readonly TargetKind[],
  { hub, params, isRetry, step, finish }: JobRun<CopyParams>,
  makeUnsaved?: Unsaved,
): Promise<unknown> {
  // This is never committed. It only saves reading a row twice.
  const reads = new Transaction(hub);
  const spend: Commit = (decide) => transact(hub, decide, `wakes/${params.recipientId}`);
  return deliver(kinds, { params, isRetry, reads, step, finish, spend }, makeUnsaved);
}

/** With only queues for targets, nothing is posted, so the delivery is one commit. */
async function join(kinds: readonly TargetKind[], tx: Transaction, params: CopyParams): Promise<boolean> {
  const { targets } = await readSettings(tx, { team: params.team, id: params.recipientId });
  if (!targets.every((target) => isQueue(kindOf(kinds, target)))) return false;
  const commit: Commit = async (decide) => decide(tx);
  await deliver(kinds, { params, reads: tx, step: commit, finish: commit, spend: commit });
  return true;
}

export const delivery = (kinds: readonly TargetKind[]): JobHandler =>
  handleJob(deliverNotification, (job) => runDelivery(kinds, job));

export const queueing = (kinds: readonly TargetKind[]): JobHandler => ({
  ...handleJob(queueNotification, (job) => runDelivery(kinds, job)),
  join: (tx, params: CopyParams) => join(kinds, tx, params),
});
