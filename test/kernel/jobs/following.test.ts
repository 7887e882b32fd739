import { expect, it } from 'vitest';
import { workerHandler } from '../../../functions/worker-handler.ts';
import { handleJob, type JobRun } from '../../../shared/kernel/jobs/handler.ts';
import { type JobKind, requestJob } from '../../../shared/kernel/jobs/job.ts';
import { transact } from '../../../shared/kernel/transactions/transact.ts';
import { bareHub } from '../../support/bare-hub.ts';

type Params = { lock: string };

const lockOn = ({ lock }: Params) => lock;
const first: JobKind<Params> = { name: 'first', worker: 'deliver', lockOn };
const near: JobKind<Params> = { name: 'near', worker: 'deliver', lockOn };
const far: JobKind<Params> = { name: 'far', worker: 'remind-timer', lockOn, sharesLockWith: 'deliver' };

/** What an invocation of `deliver` did, in order, when its job requested another half way through. */
async function invoke(next: JobKind<Params>, lock: string, ending: string) {
  const { hub, sent } = bareHub();
  await transact(hub, (tx) => requestJob(tx, first, { lock: 'a' }));
  const happened: string[] = [];
  const send = async ({ dueAtMs }: { dueAtMs: number }) => void (dueAtMs === 0 && happened.push('queued'));
  async function runFirst({ step }: JobRun) {
    await step((tx) => requestJob(tx, next, { lock }));
    await step((tx) => requestJob(tx, first, { lock: 'later' }, tx.nowMs + 1));
    happened.push(ending);
    if (ending === 'fails') throw new Error('it broke');
  }
  const handlers = [handleJob(first, runFirst), handleJob(near, async () => happened.push('followed'))];
  const event = { Records: [{ messageId: 'm', body: JSON.stringify(sent[0]!.nudge) }] };
  const context = { getRemainingTimeInMillis: () => 120_000 };
  await workerHandler({ ...hub, nudges: { send } }, handlers)(event as any, context as any);
  return happened;
}

it.for(['ends', 'fails'])('starts or queues a job that needs its lock only when a job %s', async (ending) => {
  expect(await invoke(near, 'a', ending)).toEqual([ending, 'followed']);
  expect(await invoke(far, 'a', ending)).toEqual([ending, 'queued']);
});

it("queues another worker's job at once if it needs another lock", async () => {
  expect(await invoke(far, 'b', 'ends')).toEqual(['queued', 'ends']);
});
