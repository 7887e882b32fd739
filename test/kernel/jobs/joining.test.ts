import { expect, it } from 'vitest';
import { handleJob } from '../../../shared/kernel/jobs/handler.ts';
import { type JobKind, requestJob } from '../../../shared/kernel/jobs/job.ts';
import { handleInOneCommit, joinRequestedJobs } from '../../../shared/kernel/jobs/joining.ts';
import { runJob } from '../../../shared/kernel/jobs/run-job.ts';
import { dueJobs } from '../../../shared/kernel/jobs/sweep.ts';
import { transact } from '../../../shared/kernel/transactions/transact.ts';
import { DAY_MS } from '../../../shared/platform/clock.ts';
import { readValues, rows } from '../../../shared/platform/rows.ts';
import { bareHub } from '../../support/bare-hub.ts';

type Params = { rows: number; fails?: boolean; needsLock?: boolean };

const first: JobKind = { name: 'first', worker: 'deliver' };
const second: JobKind<Params> = { name: 'second', worker: 'deliver' };
const results = rows<string>('mail', 'result');

/** Runs only the first job, which requests the second. */
async function runFirst(params: Params, waitMs = 0) {
  const { hub, clock, sent } = bareHub();
  const handlers = [
    handleJob(first, ({ finish }) =>
      finish((tx) => {
        tx.put(results.at('a'), 'first');
        requestJob(tx, second, params, tx.nowMs + waitMs);
      }),
    ),
    handleInOneCommit(
      second,
      async (tx, { rows, fails }) => {
        for (let n = 0; n < rows; n++) tx.put(results.at(`b${n}`), `after ${await tx.get(results.at('a'))}`);
        if (fails) throw new Error('it broke');
      },
      ({ needsLock }) => !needsLock,
    ),
  ];
  await transact(hub, (tx) => requestJob(tx, first, {}));
  await runJob(hub, sent.pop()!.nudge, { handlers });
  return {
    written: await readValues(hub.store, results),
    left: (await dueJobs(hub, clock.nowMs() + DAY_MS)).map(({ kind }) => kind),
    nudges: sent.length,
  };
}

it('does a job of one commit within the commit that requests it, and leaves no row or nudge', async () => {
  expect(await runFirst({ rows: 1 })).toEqual({ written: ['first', 'after first'], left: [], nudges: 0 });
});

it('shows a job that joins the earlier changes of its lane', async () => {
  const { hub } = bareHub();
  const tally = results.at('tally');
  const handlers = [
    handleInOneCommit(second, async (tx) => tx.put(tally, `${(await tx.get(tally)) ?? ''}|`)),
  ];
  const change = () =>
    transact(
      hub,
      (tx) => {
        requestJob(tx, second, { rows: 1 });
        return joinRequestedJobs(tx, handlers);
      },
      'lane',
    );
  await Promise.all([change(), change(), change()]);
  expect(await readValues(hub.store, results)).toEqual(['|||']);
});

it.for<[string, Params, number]>([
  ['fails', { rows: 1, fails: true }, 0],
  ['does not fit', { rows: 99 }, 0],
  ['needs its lock', { rows: 1, needsLock: true }, 0],
  ['is not yet due', { rows: 1 }, 1000],
])('leaves it a job, and writes none of it, if it %s', async ([, params, waitMs]) => {
  expect(await runFirst(params, waitMs)).toEqual({ written: ['first'], left: ['second'], nudges: 1 });
});
