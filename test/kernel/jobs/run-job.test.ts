import { describe, expect, it } from 'vitest';
import { clockJobs, noteTime } from '../../../shared/kernel/events/clock-set-back.ts';
import { teamTelling } from '../../../shared/kernel/events/every-team.ts';
import { handleJob, type JobRun } from '../../../shared/kernel/jobs/handler.ts';
import { cancelJob, deadJobs, type JobKind, jobKey, requestJob } from '../../../shared/kernel/jobs/job.ts';
import { LEASE_MS, LeaseLost, readLease, takeLease } from '../../../shared/kernel/jobs/lease.ts';
import { RETRY_DELAYS_MS, runJob } from '../../../shared/kernel/jobs/run-job.ts';
import { withEveryShardUsed } from '../../../shared/kernel/jobs/shards.ts';
import { dueJobs, renudgeOverdue } from '../../../shared/kernel/jobs/sweep.ts';
import { transact } from '../../../shared/kernel/transactions/transact.ts';
import { DAY_MS, MINUTE_MS } from '../../../shared/platform/clock.ts';
import { readValue, readValues, rows } from '../../../shared/platform/rows.ts';
import type { Store } from '../../../shared/platform/store.ts';
import { bareHub } from '../../support/bare-hub.ts';

const chore: JobKind<{ team: string; part?: number }> = {
  name: 'chore',
  worker: 'deliver',
  lockOn: ({ team }) => team,
};
const doneBy = rows<string>('mail', 'result').at('done by');

function rig() {
  const { hub, clock, sent } = bareHub();
  return {
    hub,
    clock,
    sent,
    async request(dueAtMs?: number, part?: number) {
      await transact(hub, (tx) => requestJob(tx, chore, { team: 'acme', part }, dueAtMs));
      return sent.at(-1)!.nudge;
    },
    run: (nudge: any, handler: (job: JobRun) => Promise<unknown>) =>
      runJob(hub, nudge, { handlers: [handleJob(chore, handler)] }),
    remaining: () => dueJobs(hub, clock.nowMs() + 365 * DAY_MS),
  };
}

describe('a job', () => {
  it('runs once for any number of requests and nudges', async () => {
    const { request, run, remaining } = rig();
    let runs = 0;
    const nudges = [await request(), await request()].reverse();
    await Promise.all([...nudges, ...nudges].map((nudge) => run(nudge, async () => runs++)));
    expect(runs).toBe(1);
    expect(await remaining()).toEqual([]);
  });

  it('is not run by an early nudge, which is sent again for the due time', async () => {
    const { request, run, clock, sent } = rig();
    const dueAtMs = clock.nowMs() + 1;
    let runs = 0;
    await run(await request(dueAtMs), async () => runs++);
    expect(runs).toBe(0);
    expect(sent.map(({ atMs }) => atMs)).toEqual([dueAtMs, dueAtMs]);
  });

  it('runs again if it was requested while it ran', async () => {
    const { request, run, remaining } = rig();
    await run(await request(), () => request());
    expect(await remaining()).toHaveLength(1);
  });

  it('never overlaps another with the same lock', async () => {
    const { request, run, remaining } = rig();
    const [first, second] = [await request(0, 1), await request(0, 2)];
    await run(first, () => run(second, async () => {}));
    expect(await remaining()).toMatchObject([{ params: { part: 2 } }]);
  });

  it.each(['ends', 'fails'])(
    'is not doubled if the clock is set back during a retry that %s',
    async (ending) => {
      const { request, run, clock, sent, remaining } = rig();
      const fail = () => Promise.reject(new Error('it broke'));
      await run(await request(), fail);
      clock.jump(RETRY_DELAYS_MS[0]!);
      await run(sent.at(-1)!.nudge, async () => {
        clock.jump(-DAY_MS);
        if (ending === 'fails') await fail();
      });
      expect(await remaining()).toHaveLength(ending === 'fails' ? 1 : 0);
    },
  );

  it('can be cancelled', async () => {
    const { request, hub, clock, remaining } = rig();
    await request(clock.nowMs() + DAY_MS);
    await transact(hub, (tx) => cancelJob(tx, chore, { team: 'acme' }, clock.nowMs() + DAY_MS));
    expect(await remaining()).toEqual([]);
  });

  it('backs off, and is kept as dead after its last try', async () => {
    const { request, run, clock, sent, hub, remaining } = rig();
    await request();
    const waits: number[] = [];
    for (let next = sent.pop(); next; next = sent.pop()) {
      waits.push(Math.max(0, next.atMs - clock.nowMs()));
      clock.jump(waits.at(-1)!);
      await run(next.nudge, () => Promise.reject(new Error('it broke')));
    }
    expect(waits).toEqual([0, ...RETRY_DELAYS_MS]);
    expect(await remaining()).toEqual([]);
    expect(await readValues(hub.store, deadJobs)).toMatchObject([
      { kind: 'chore', lastError: 'it broke', failures: 9 },
    ]);
  });

  it('is not run again by a worker that had read it just before another did all of it', async () => {
    const { request, run, hub, remaining } = rig();
    const nudge = await request();
    let runs = 0;
    const count = async () => runs++;
    let rival: Promise<void> | undefined;
    const commit: Store['commit'] = async (writes) => {
      rival ??= run(nudge, count);
      await rival;
      return hub.store.commit(writes);
    };
    await runJob({ ...hub, store: { ...hub.store, commit } }, nudge, { handlers: [handleJob(chore, count)] });
    expect([runs, await remaining(), await transact(hub, (tx) => readLease(tx, nudge.lock))]).toEqual([
      1,
      [],
      undefined,
    ]);
  });

  it("runs again for a new request that an older nudge found, since a query may have missed that request's rows", async () => {
    const { request, run, clock, remaining } = rig();
    const [older, newer] = [await request(), await request()];
    await run(older, async () => {});
    expect(await remaining()).toHaveLength(1);
    await run(newer, async () => {});
    expect(await remaining()).toEqual([]);

    await request();
    clock.jump(MINUTE_MS);
    await run(older, async () => {});
    expect(await remaining()).toEqual([]);
  });

  it('is looked at ever less often behind a dead worker, and taken over as its lease ends', async () => {
    const { request, run, clock, sent } = rig();
    const nudge = await request();
    const endMs = clock.nowMs() + LEASE_MS;
    let takenAtMs: number | undefined;
    await run(nudge, async () => {
      for (let looks = 0; looks < 15 && !takenAtMs; looks++) {
        await run(nudge, async () => {
          takenAtMs = clock.nowMs();
        });
        clock.jump(sent.at(-1)!.atMs - clock.nowMs());
      }
    });
    expect(takenAtMs).toBe(endMs);
  });

  it('is looked at less often the longer it has waited behind others', async () => {
    const { request, run, clock, sent } = rig();
    const waiting = await request(0, 0);
    const pausesMs: number[] = [];
    for (const waitMs of [0, MINUTE_MS, DAY_MS]) {
      clock.jump(waitMs);
      await run(await request(0, 1), () => run(waiting, async () => {}));
      pausesMs.push(sent.at(-1)!.atMs - clock.nowMs());
    }
    expect(pausesMs).toEqual([2000, 15_000, LEASE_MS]);
  });

  it('is finished by another worker once a lease ends, and the late write of the first is refused', async () => {
    const { request, run, clock, hub, remaining } = rig();
    const nudge = await request();
    const second = (job: JobRun) => job.finish((tx) => tx.put(doneBy, `second, retry: ${job.isRetry}`));
    let lateWrite: unknown;
    await run(nudge, async (job) => {
      clock.jump(LEASE_MS - 1);
      await run(nudge, second);
      lateWrite = await readValue(hub.store, doneBy);
      clock.jump(1);
      await run(nudge, second);
      lateWrite ??= await job.finish((tx) => tx.put(doneBy, 'first')).catch((error) => error);
    });
    expect(lateWrite).toBeInstanceOf(LeaseLost);
    expect(await readValue(hub.store, doneBy)).toBe('second, retry: true');
    expect(await remaining()).toEqual([]);
  });
});

describe('an optimistic job', () => {
  function optimisticRig() {
    const made = rig();
    const leases: boolean[] = [];
    const attempt = (nudge: any, handler: (job: JobRun) => Promise<unknown> = async () => {}) => {
      const noting = handleJob(chore, async (job) => {
        leases.push(!!(await transact(made.hub, (tx) => readLease(tx, nudge.lock))));
        await handler(job);
      });
      return runJob(made.hub, nudge, { handlers: [{ ...noting, isOptimistic: true }] });
    };
    return { ...made, attempt, leases };
  }

  it('takes no lease at its first try, and takes one after a failure or the sweep', async () => {
    const { request, attempt, leases, hub, clock, sent, remaining } = optimisticRig();
    await attempt(await request(), () => Promise.reject(new Error('it broke')));
    clock.jump(RETRY_DELAYS_MS[0]!);
    await attempt(sent.at(-1)!.nudge);
    const lost = await request();
    clock.jump(MINUTE_MS);
    await renudgeOverdue(hub);
    await attempt(lost);
    expect([leases, await remaining()]).toEqual([[false, true, true], []]);
  });

  it('waits while another job holds its lock', async () => {
    const { request, run, attempt, leases, remaining } = optimisticRig();
    const waiting = await request(0, 2);
    await run(await request(0, 1), () => attempt(waiting));
    expect(leases).toEqual([]);
    expect(await remaining()).toMatchObject([{ params: { part: 2 } }]);
  });

  it.each(['step', 'finish'] as const)('cannot %s once another worker has done it', async (commit) => {
    const { request, attempt, hub, remaining } = optimisticRig();
    const nudge = await request();
    await attempt(nudge, (job) =>
      job[commit](async (tx) => {
        await attempt(nudge, ({ finish }) => finish((other) => other.put(doneBy, 'second')));
        tx.put(doneBy, 'first');
      }),
    );
    expect([await readValue(hub.store, doneBy), await remaining()]).toEqual(['second', []]);
  });

  it('starts again with a lease if it is requested as it runs, and so gets done in a stream of requests', async () => {
    const { request, attempt, leases, hub, remaining } = optimisticRig();
    await attempt(await request(), async ({ finish }) => {
      await request();
      await finish((tx) => tx.put(doneBy, `try ${leases.length}`));
    });
    expect([leases, await readValue(hub.store, doneBy)]).toEqual([[false, true], 'try 2']);
    expect(await remaining()).toHaveLength(1);
  });
});

describe('a job that has just ended', () => {
  it.each([0, 3])(
    'is not run again by a worker that still sees its row, %i turns of its lease later',
    async (turns) => {
      const { request, run, hub } = rig();
      const nudge = await request();
      const row = await hub.store.get(jobKey(nudge));
      let runs = 0;
      const count = async () => runs++;
      await run(nudge, count);
      for (let part = 0; part < turns; part++) await run(await request(0, part), async () => {});
      const stale = [row];
      const get = async (key: any) => (key.sort === row!.sort && stale.pop()) || hub.store.get(key);
      await runJob({ ...hub, store: { ...hub.store, get } as Store }, nudge, {
        handlers: [handleJob(chore, count)],
      });
      expect([runs, stale]).toEqual([1, []]);
    },
  );
});

describe('once the clock is set back', () => {
  it('a timer that was running is kept for its true time', async () => {
    const { request, run, clock, remaining } = rig();
    const dueAtMs = clock.nowMs() + MINUTE_MS;
    const nudge = await request(dueAtMs);
    clock.jump(DAY_MS);
    await run(nudge, async () => clock.jump(-DAY_MS));
    expect(await remaining()).toMatchObject([{ dueAtMs }]);
  });

  it('a timer that was running, and fails, is not tried again before its true time', async () => {
    const { request, run, clock, remaining } = rig();
    const dueAtMs = clock.nowMs() + MINUTE_MS;
    const nudge = await request(dueAtMs);
    clock.jump(DAY_MS);
    await run(nudge, async () => {
      clock.jump(-DAY_MS);
      throw new Error('it broke');
    });
    expect(await remaining()).toMatchObject([{ dueAtMs, failures: 1 }]);
  });

  it("a failed job's retry keeps its wait, and comes no sooner than the job was due", async () => {
    const { request, run, clock, hub, sent, remaining } = rig();
    const nowMs = clock.nowMs();
    const nudges = [await request(0, 1), await request(nowMs + MINUTE_MS, 2)];
    clock.jump(DAY_MS);
    await noteTime(hub);
    for (const nudge of nudges) await run(nudge, () => Promise.reject(new Error('it broke')));
    clock.jump(-DAY_MS);
    sent.length = 0;
    await noteTime(hub);
    for (const { nudge } of sent)
      if (nudge.worker === 'remind-timer')
        await runJob(hub, nudge, { handlers: [...clockJobs, teamTelling] });
    expect((await remaining()).map(({ dueAtMs }) => dueAtMs).sort()).toEqual([
      nowMs + RETRY_DELAYS_MS[0]!,
      nowMs + MINUTE_MS,
    ]);
  });

  it('the lease of a worker that died is over, and the sweep nudges its job again', async () => {
    const { request, run, clock, hub, remaining } = rig();
    clock.jump(DAY_MS);
    const nudge = await request();
    await transact(hub, (tx) => takeLease(tx, nudge.lock, undefined));
    clock.jump(MINUTE_MS);
    expect(await renudgeOverdue(hub)).toBe(1);
    clock.jump(-DAY_MS);
    expect(await renudgeOverdue(hub)).toBe(1);
    await run(nudge, async () => {});
    expect(await remaining()).toEqual([]);
  });
});

describe('the sweep', () => {
  it('still finds the jobs of shards that were dropped', async () => {
    const { request, clock, hub } = rig();
    await withEveryShardUsed(hub);
    for (let part = 0; part < 20; part++) await request(0, part);
    clock.jump(MINUTE_MS);
    expect(await renudgeOverdue(await withEveryShardUsed({ ...hub, jobShards: 1 }))).toBe(20);
  });

  it('nudges what is overdue, and not again at every run', async () => {
    const { request, clock, hub } = rig();
    await request();
    await request(clock.nowMs() + DAY_MS);
    const nudged: number[] = [];
    for (let minute = 0; minute < 7; minute++) {
      nudged.push(await renudgeOverdue(hub));
      clock.jump(MINUTE_MS);
    }
    expect(nudged).toEqual([0, 1, 0, 0, 0, 0, 1]);
  });
});
