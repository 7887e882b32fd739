// One run of a job: claim it, call its handler, and end it or plan its next try.

import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../platform/clock.ts';
import type { Hub } from '../../platform/hub.ts';
import { DEAD_JOB_MESSAGE, messageOf } from '../../platform/log.ts';
import type { Nudge } from '../../platform/nudges.ts';
import { SHOWN_WITHIN_MS } from '../../platform/store.ts';
import { together } from '../../platform/together.ts';
import { tellTeamToLook } from '../push/push.ts';
import { type Decide, transact } from '../transactions/transact.ts';
import type { Transaction } from '../transactions/transaction.ts';
import type { JobHandler, JobRun } from './handler.ts';
import { deadJobKey, type Job, jobKey, putJob, readyAtMs, retryAtMs } from './job.ts';
import { joinRequestedJobs } from './joining.ts';
import {
  isHeld,
  type Lease,
  LeaseLost,
  lookAgainAtMs,
  readLease,
  releaseLease,
  requireLease,
  takeLeaseFor,
} from './lease.ts';

export const RETRY_DELAYS_MS: readonly number[] = [
  SECOND_MS,
  5 * SECOND_MS,
  30 * SECOND_MS,
  2 * MINUTE_MS,
  10 * MINUTE_MS,
  30 * MINUTE_MS,
  2 * HOUR_MS,
  6 * HOUR_MS,
];
/** After this a handler starts nothing new. A worker function's timeout leaves room to end what it began. */
export const TIME_BUDGET_MS = 45 * SECOND_MS;
const MAX_DEATHS = 10;
const MAX_ERROR_LENGTH = 500;

export interface WorkerSetup {
  handlers: readonly JobHandler[];
  /**
   * When the process started, if it has the store to itself and runs each lock's jobs in turn. It then takes
   * a lease only on a job from before its start, to notice one that keeps killing it.
   */
  soleWorkerSinceMs?: number;
}

interface Claim {
  job: Job;
  lease?: Lease;
  /** It has no lease, although other workers may run. See `JobHandler`. */
  isOptimistic?: boolean;
  mayHaveRun: boolean;
  /** The job was requested again so recently that a query may miss part of that commit, so it must run again. */
  mustRunAgain?: boolean;
}

const handlerOf = (job: Job, handlers: readonly JobHandler[]): JobHandler | undefined =>
  handlers.find(({ kind }) => kind === job.kind);

async function claim(
  tx: Transaction,
  nudge: Nudge,
  { handlers, soleWorkerSinceMs }: WorkerSetup,
): Promise<Claim | undefined> {
  const { nowMs } = tx;
  const isSole = soleWorkerSinceMs !== undefined;
  // The lease first: any run that ends after this read makes the claim fail.
  const rival = isSole ? undefined : await readLease(tx, nudge.lock);
  const job = await tx.get(jobKey(nudge));
  if (!job) return undefined;
  const isBusy = rival !== undefined && isHeld(rival, nowMs);
  if (isBusy || job.dueAtMs > nowMs) {
    const freeAtMs = isBusy ? lookAgainAtMs(rival, readyAtMs(job, nowMs), nowMs) : 0;
    await tx.hub.nudges.send(nudge, Math.max(job.dueAtMs, freeAtMs));
    return undefined;
  }
  const hasFailed = job.failures !== undefined;
  if (isSole && readyAtMs(job, nowMs) >= soleWorkerSinceMs) return { job, mayHaveRun: hasFailed };
  // Later tries take a lease, which counts the deaths of a worker that the job keeps killing.
  const isFirstTry = nudge.generation === job.generation && !hasFailed && job.renudgedAtMs === undefined;
  if (!isSole && !rival && isFirstTry && handlerOf(job, handlers)?.isOptimistic)
    return { job, isOptimistic: true, mayHaveRun: false };
  const lease = await takeLeaseFor(tx, job);
  const mustRunAgain =
    !isSole && nudge.generation !== job.generation && Math.abs(nowMs - job.requestedAtMs) < SHOWN_WITHIN_MS;
  return { job, lease, mayHaveRun: hasFailed || isSole || lease.deaths > 0, mustRunAgain };
}

async function requireRow(tx: Transaction, job: Job): Promise<void> {
  if ((await tx.get(jobKey(job)))?.generation !== job.generation)
    throw new LeaseLost('The job has ended, or has been requested again.');
  tx.guard(jobKey(job));
}

async function fence(tx: Transaction, { job, lease, isOptimistic }: Claim): Promise<void> {
  if (lease) await requireLease(tx, job.lock, lease);
  if (isOptimistic) await requireRow(tx, job);
}

async function release(tx: Transaction, claimed: Claim): Promise<void> {
  const { job, lease, mustRunAgain } = claimed;
  const [current] = await together([tx.get(jobKey(job)), lease && releaseLease(tx, job.lock, lease)]);
  if (claimed.isOptimistic) await requireRow(tx, job);
  // A newer request keeps its row, and has its own nudge.
  if (current?.generation !== job.generation || mustRunAgain) return;
  // If the clock was set back during the run, the handler may have found that its time had not come.
  if ((job.firstDueAtMs ?? job.dueAtMs) > tx.nowMs && !job.isDelay) putJob(tx, job);
  else tx.delete(jobKey(job));
}

async function recordFailure(tx: Transaction, claimed: Claim, error: unknown): Promise<void> {
  await release(tx, claimed);
  const { job } = claimed;
  const failures = (job.failures ?? 0) + 1;
  const failed = {
    ...job,
    failures,
    firstDueAtMs: job.firstDueAtMs ?? job.dueAtMs,
    lastError: messageOf(error).slice(0, MAX_ERROR_LENGTH),
    renudgedAtMs: undefined,
  };
  const delayMs = RETRY_DELAYS_MS[failures - 1];
  if (delayMs !== undefined) return putJob(tx, { ...failed, dueAtMs: retryAtMs(failed, tx.nowMs + delayMs) });
  tx.put(deadJobKey(job.params.team, job.id), { ...failed, diedAtMs: tx.nowMs });
  tx.afterCommit(() =>
    tx.hub.log('error', DEAD_JOB_MESSAGE, { kind: job.kind, id: job.id, cause: failed.lastError }),
  );
}

/** A run that writes only jobs has changed nothing that anyone could see. */
async function decideAndTell<T>(tx: Transaction, { job }: Claim, decide: Decide<T>): Promise<T> {
  const result = await decide(tx);
  const { team } = job.params;
  if (team && [...tx.writes.values()].some(({ key, type }) => key.table !== 'jobs' && type !== 'check'))
    tellTeamToLook(tx, String(team));
  return result;
}

async function perform(hub: Hub, claimed: Claim, handlers: readonly JobHandler[]): Promise<void> {
  const { job, lease } = claimed;
  const handler = handlerOf(job, handlers);
  if (!handler) throw new Error(`The ${job.worker} worker has no handler for ${job.kind}.`);
  if (lease && lease.deaths >= MAX_DEATHS) throw new Error(`Its worker died ${lease.deaths} times in a row.`);
  const stopAtMs = hub.clock.nowMs() + TIME_BUDGET_MS;
  let isFinished = false;
  const run: JobRun = {
    hub,
    params: job.params,
    dueAtMs: job.dueAtMs,
    isRetry: claimed.mayHaveRun,
    hasTimeLeft: () => hub.clock.nowMs() < stopAtMs,
    step: (decide) =>
      transact(hub, async (tx) => {
        await fence(tx, claimed);
        return decideAndTell(tx, claimed, decide);
      }),
    async finish(decide) {
      const result = await transact(hub, async (tx) => {
        await release(tx, claimed);
        const decided = await decideAndTell(tx, claimed, decide);
        await joinRequestedJobs(tx, handlers);
        return decided;
      });
      isFinished = true;
      return result;
    },
  };
  await handler.run(run);
  if (!isFinished) await run.finish(() => undefined);
}

/** Runs the job that a nudge points to, if it is still there, due and free. Throws only if the store fails. */
export async function runJob(hub: Hub, nudge: Nudge, setup: WorkerSetup): Promise<void> {
  const claimed = await transact(hub, (tx) => claim(tx, nudge, setup));
  if (!claimed) return;
  try {
    await perform(hub, claimed, setup.handlers);
  } catch (error) {
    // This nudge is now an old one, so it takes a lease, and a stream of requests cannot starve the job.
    if (claimed.isOptimistic && error instanceof LeaseLost)
      return runJob(hub, { ...nudge, generation: undefined }, setup);
    hub.log('warn', 'A job failed', { kind: claimed.job.kind, id: nudge.id, cause: messageOf(error) });
    await transact(hub, (tx) => recordFailure(tx, claimed, error)).catch((failure) => {
      if (!(failure instanceof LeaseLost)) throw failure;
    });
  }
}
