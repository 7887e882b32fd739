// A job is a row, written in the commit that makes it necessary. A nudge then points a worker to it.

import { isAhead } from '../../platform/clock.ts';
import type { Hub } from '../../platform/hub.ts';
import { type Nudge, sublock, type Worker } from '../../platform/nudges.ts';
import { type Rows, rows, sortable } from '../../platform/rows.ts';
import { sha256Hex } from '../../platform/secrets.ts';
import type { Key, Write } from '../../platform/store.ts';
import { keyId } from '../../platform/store-limits.ts';
import type { Transaction } from '../transactions/transaction.ts';

/** Ids only, never users' text. Equal params, in any order, name the same job. */
export type JobParams = { team?: string } & Record<string, string | number | boolean | undefined>;

export interface JobKind<P extends JobParams = JobParams> {
  readonly name: string;
  readonly worker: Worker;
  /** Jobs of this worker that give the same text never overlap. Default: only a job with itself. */
  lockOn?(params: P): string;
  /** Set if that lock is shared with the jobs of another worker instead. */
  readonly sharesLockWith?: Worker;
  /** Splits that lock into numbered sublocks, whose jobs do run side by side. */
  sublockOf?(params: P): number;
  /** Set if its due time is a wait from the request, such as a poll's. If the clock is set back, so is the job. */
  readonly isDelay?: boolean;
}

export interface Job extends Nudge {
  kind: string;
  params: JobParams;
  /** Changes with each request, so a job requested again while it runs is run again. */
  generation: string;
  isDelay?: boolean;
  requestedAtMs: number;
  failures?: number;
  /** When it was due before it first failed. */
  firstDueAtMs?: number;
  lastError?: string;
  renudgedAtMs?: number;
}

export interface DeadJob extends Job {
  diedAtMs: number;
}

export const jobsIn = (shard: number): Rows<Job> => rows('jobs', 'due', String(shard));
export const deadJobs: Rows<DeadJob> = rows('jobs', 'dead');

export const jobKey = ({ shard, dueAtMs, id }: Nudge): Key<Job> =>
  jobsIn(shard).at(`${sortable(dueAtMs)}/${id}`);
export const deadJobKey = (team: string | undefined, id: string): Key<DeadJob> =>
  deadJobs.at(`${team ?? ''}/${id}`);
export const nudgeOf = ({ worker, id, shard, dueAtMs, lock, generation }: Nudge): Nudge => ({
  worker,
  id,
  shard,
  dueAtMs,
  lock,
  generation,
});

/** When the job could first have run. */
export const readyAtMs = ({ dueAtMs, requestedAtMs }: Job, nowMs: number): number =>
  isAhead(requestedAtMs, nowMs) ? dueAtMs : Math.max(dueAtMs, requestedAtMs);

/** A job for a calendar time is never retried before that time, even if the clock has been set back. */
export const retryAtMs = ({ isDelay, firstDueAtMs = 0 }: Job, afterWaitMs: number): number =>
  isDelay ? afterWaitMs : Math.max(afterWaitMs, firstDueAtMs);

const digest = (text: string): string => sha256Hex(text).slice(0, 24);

function addressOf<P extends JobParams>(hub: Hub, kind: JobKind<P>, params: P, dueAtMs: number): Nudge {
  const id = digest(kind.name + JSON.stringify(params, Object.keys(params).sort()));
  const whole = kind.lockOn ? digest((kind.sharesLockWith ?? kind.worker) + kind.lockOn(params)) : id;
  const lock = kind.sublockOf
    ? sublock(whole, kind.sublockOf(params) % (hub.maxSublocks ?? Number.POSITIVE_INFINITY))
    : whole;
  const shard = Number.parseInt(id.slice(0, 6), 16) % hub.jobShards;
  return { worker: kind.worker, id, shard, dueAtMs: Math.max(0, Math.ceil(dueAtMs)), lock };
}

const jobsByWrite = new WeakMap<Write, Job>();

export function putJob(tx: Transaction, job: Omit<Job, 'generation' | 'requestedAtMs'>): void {
  const key = jobKey(job);
  const requested = { ...job, generation: tx.hub.random.id(), requestedAtMs: tx.nowMs };
  tx.put(key, requested);
  jobsByWrite.set(tx.writes.get(keyId(key)) as Write, requested);
  tx.afterCommit(() => tx.hub.nudges.send(nudgeOf(requested), job.dueAtMs), key.sort);
}

/**
 * Adds a job to the commit, without a read. It runs at `dueAtMs` or later, by default at once.
 * Requests with the same params and time are one job.
 */
export function requestJob<P extends JobParams>(
  tx: Transaction,
  kind: JobKind<P>,
  params: NoInfer<P>,
  dueAtMs = 0,
): void {
  putJob(tx, {
    ...addressOf(tx.hub, kind, params, dueAtMs),
    kind: kind.name,
    params,
    isDelay: kind.isDelay,
  });
}

/** For a time so far ahead that the job cannot be running. If it is already set, a read spares a write and a nudge. */
export async function requestTimer<P extends JobParams>(
  tx: Transaction,
  kind: JobKind<P>,
  params: NoInfer<P>,
  dueAtMs: number,
): Promise<void> {
  if (!(await tx.get(jobKey(addressOf(tx.hub, kind, params, dueAtMs)))))
    requestJob(tx, kind, params, dueAtMs);
}

/** The jobs that this change has requested without reading their rows. */
export const jobsRequestedIn = (tx: Transaction): Job[] =>
  [...tx.writes.values()].flatMap((write) => (write.expect === undefined && jobsByWrite.get(write)) || []);

/** Takes back one of those requests. */
export function withdrawJob(tx: Transaction, job: Job): void {
  const key = jobKey(job);
  tx.writes.delete(keyId(key));
  tx.effects.delete(key.sort);
}

/** Deletes a timer. It may already be running, so its handler still re-reads the state before it acts. */
export function cancelJob<P extends JobParams>(
  tx: Transaction,
  kind: JobKind<P>,
  params: NoInfer<P>,
  dueAtMs: number,
): void {
  tx.delete(jobKey(addressOf(tx.hub, kind, params, dueAtMs)));
}
