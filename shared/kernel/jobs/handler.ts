import type { Hub } from '../../platform/hub.ts';
import type { Decide } from '../transactions/transact.ts';
import type { Transaction } from '../transactions/transaction.ts';
import type { JobKind, JobParams } from './job.ts';

export interface JobRun<P extends JobParams = JobParams> {
  readonly hub: Hub;
  readonly params: P;
  /** As requested: zero for "at once". After a failure, the time of the retry. */
  readonly dueAtMs: number;
  /** True if an earlier run failed or may have died, and so may have done part of the work. */
  readonly isRetry: boolean;
  /** Once this is false, save progress and request the job again. */
  hasTimeLeft(): boolean;
  /** Commits part of the work, provided that this run still holds its lease. */
  step<T>(decide: Decide<T>): Promise<T>;
  /** Commits the last of the work and the end of the job together. A handler that returns has finished too. */
  finish<T>(decide: Decide<T>): Promise<T>;
}

export interface JobHandler {
  readonly kind: string;
  run(job: JobRun): Promise<unknown>;
  /**
   * Set if it calls nothing outside, and its commits fail by their own conditions when another job of its lock has
   * got in first. Its first try then waits for the lock but takes no lease, and depends on the job's row instead.
   */
  readonly isOptimistic?: boolean;
  /** Does the job inside the commit that requests it, if it can. See `joining.ts`. */
  join?(tx: Transaction, params: JobParams): Promise<boolean>;
}

/** A handler that throws is tried again with back-off. It re-reads the state, since it may be late or repeated. */
export function handleJob<P extends JobParams>(
  kind: JobKind<P>,
  run: (job: JobRun<P>) => Promise<unknown>,
): JobHandler {
  return { kind: kind.name, run };
}
