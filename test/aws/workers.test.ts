import { describe, expect, it, vi } from 'vitest';
import { jobsIn, nudgeOf, requestJob } from '../../shared/kernel/jobs/job.ts';
import { dueJobs } from '../../shared/kernel/jobs/sweep.ts';
import { transact } from '../../shared/kernel/transactions/transact.ts';
import { VARIABLES } from '../../shared/platform/aws/environment.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../shared/platform/clock.ts';
import { readValues } from '../../shared/platform/rows.ts';
import { listen } from '../features/notify/support.ts';
import { T } from '../support/api-client.ts';
import { ok } from '../support/hub.ts';
import { errorReply } from './rig/aws-endpoint.ts';
import { type AwsHub, startAwsHub } from './support.ts';

const deletion = { name: 'blob.delete', worker: 'remind-timer' } as const;
const requestDeletions = ({ ports }: AwsHub, count: number, dueAtMs?: number) =>
  transact(ports, (tx) => {
    for (let n = 0; n < count; n++) requestJob(tx, deletion, { blob: `blob-${n}` }, dueAtMs);
  });
const deleted = (hub: AwsHub) => hub.callsOf('DeleteObject').map(({ input }) => input.Key);
const timerQueue = () => process.env[VARIABLES.queueArn('remind-timer')]!;

describe("Lambda's loop detection", () => {
  async function remindEveryFiveMinutes(hub: AwsHub, times: number) {
    const { ash, bob } = await hub.team({ people: ['ash'], agents: ['bob'], timeZone: 'UTC' });
    const receiver = await listen(bob);
    await ok(
      ash.post(`${T}/directives`, { title: 'Stretch', assignee: 'bob', when: '6h', schedule: 'every 5m' }),
    );
    await hub.advance(6 * HOUR_MS + (times - 1) * 5 * MINUTE_MS);
    return receiver.events('directive.due');
  }

  it('lets a six-hour reminder and 40 repeats of it all arrive, with no help from the sweep', async () => {
    const hub = await startAwsHub();
    expect(await remindEveryFiveMinutes(hub, 41)).toHaveLength(41);
    expect(
      Math.max(...hub.lambdas.invocations.map(({ lineage }) => lineage['remind-timer'] ?? 0)),
    ).toBeGreaterThan(40);
    expect(hub.lambdas.invocations.map(({ name }) => name)).not.toContain('sweep');
  });

  it('would leave them to the sweep at the 16th hop if the template did not allow the loop', async () => {
    const hub = await startAwsHub();
    delete hub.lambdas.resourceOf('remind-timer').properties.RecursiveLoop;
    await remindEveryFiveMinutes(hub, 21);
    expect(hub.lambdas.invocations.map(({ name }) => name)).toContain('sweep');
    await expect(hub.stop()).rejects.toThrow('dropped a chain of remind-timer');
  });
});

describe('a batch', () => {
  it('with one broken record does the other nine once, and sends that one to an alarmed queue', async () => {
    const hub = await startAwsHub();
    hub.queues.pause();
    const brokenId = hub.queues.send(timerQueue(), '{"worker":');
    await requestDeletions(hub, 9);
    hub.queues.resume();
    await hub.advance(2 * HOUR_MS);
    expect(hub.lambdas.invocations.map(({ records }) => records)).toEqual([10, 1, 1, 1, 1]);
    expect([deleted(hub).length, new Set(deleted(hub)).size]).toEqual([9, 9]);
    expect(hub.queues.deadLetters).toMatchObject([{ id: brokenId }]);
    const { deployment } = hub.world;
    const Dimensions = [
      { Name: 'QueueName', Value: deployment.find(hub.queues.deadLetters[0]!.queueArn)!.name },
    ];
    expect(deployment.all('CloudWatch::Alarm').map(({ properties }) => properties)).toContainEqual(
      expect.objectContaining({ Dimensions, MetricName: 'ApproximateNumberOfMessagesVisible', Threshold: 1 }),
    );
  });

  it('passes on what it has no time left to start', async () => {
    const hub = await startAwsHub();
    hub.lambdas.timeoutMs = MINUTE_MS;
    hub.endpoint.intercept = (call, pass) => {
      if (call.action === 'SendMessage' && call.caller === 'remind-timer') hub.lambdas.timeoutMs = undefined;
      return pass();
    };
    await requestDeletions(hub, 1);
    await hub.settle();
    expect(hub.lambdas.invocations).toHaveLength(2);
    expect(deleted(hub)).toEqual(['blob-0']);
  });

  it("that outlasts its function's timeout is run again, once its lease has ended", async () => {
    const hub = await startAwsHub();
    hub.disturb('DeleteObject', async (call) => {
      hub.lambdas.withAccessKey(call.accessKey)!.timeOut!();
      return 'hang';
    });
    await requestDeletions(hub, 1);
    await hub.advance(2 * MINUTE_MS);
    expect([deleted(hub).length, hub.logs[0]]).toEqual([1, expect.stringContaining('Task timed out')]);
    await hub.advance(MINUTE_MS);
    expect(deleted(hub)).toEqual(['blob-0', 'blob-0']);
  });

  it('waits its turn when another instance holds the job, which then runs once', async () => {
    const hub = await startAwsHub();
    hub.queues.pause();
    await requestDeletions(hub, 1);
    const [job] = await dueJobs(hub.ports, hub.nowMs());
    const event = { Records: [{ messageId: 'm', body: JSON.stringify(nudgeOf(job!)) }] };
    await Promise.all([1, 2, 3].map(() => hub.lambdas.invoke('remind-timer', event)));
    hub.queues.resume();
    await hub.advance(MINUTE_MS);
    expect(deleted(hub)).toEqual(['blob-0']);
  });
});

describe('a job that another requests of the same worker', () => {
  async function sendToListener(hub: AwsHub, arrange = () => {}) {
    const { ash, bob } = await hub.team({ agents: ['ash', 'bob'] });
    const receiver = await listen(bob);
    await hub.advance(MINUTE_MS);
    hub.lambdas.invocations.length = 0;
    arrange();
    await ok(ash.post('/v1/messages', { to_agent_id: bob.id, kind: 'update', body: 'News' }));
    await hub.advance(1000);
    return [receiver.events('check.report').length, hub.lambdas.invocations.map(({ name }) => name)];
  }

  it('follows in the same invocation', async () => {
    expect(await sendToListener(await startAwsHub())).toEqual([1, ['api', 'deliver']]);
  });

  it('goes to the queue if the store fails it there', async () => {
    const hub = await startAwsHub();
    let leases = 0;
    const refuseLease = () => {
      hub.endpoint.intercept = async (call, pass) =>
        call.input.Item?.pk.S.startsWith('lease/') && ++leases === 1
          ? errorReply('ValidationException')
          : pass();
    };
    expect(await sendToListener(hub, refuseLease)).toEqual([1, ['api', 'deliver', 'deliver']]);
  });
});

describe('a job runs once', () => {
  it.each(['doubled', 'dropped'] as const)('with every nudge %s, near or far', async (nudges) => {
    const hub = await startAwsHub({ nudges });
    await requestDeletions(hub, 2);
    await hub.advance(2 * MINUTE_MS);
    expect(deleted(hub)).toHaveLength(2);
    await requestDeletions(hub, 1, hub.nowMs() + DAY_MS);
    await hub.advance(DAY_MS - 1);
    expect(deleted(hub)).toHaveLength(2);
    await hub.advance(2 * MINUTE_MS);
    expect(deleted(hub)).toHaveLength(3);
  });

  it('when SQS refuses its nudge, which does not fail the change', async () => {
    const hub = await startAwsHub();
    hub.disturb('SendMessage', async () => errorReply('InvalidParameterValue'));
    await requestDeletions(hub, 1);
    await hub.advance(2 * MINUTE_MS);
    expect(deleted(hub)).toEqual(['blob-0']);
  });

  it('after a back-off of more than 15 minutes', async () => {
    const hub = await startAwsHub();
    hub.disturb('DeleteObject', ...Array(6).fill(async () => errorReply('AccessDenied', {}, 403)));
    await requestDeletions(hub, 1);
    await hub.advance(20 * MINUTE_MS);
    const waiting = await Promise.all(
      [0, 1, 2, 3].map((shard) => readValues(hub.ports.store, jobsIn(shard))),
    );
    const [{ dueAtMs, failures }] = waiting.flat() as any;
    expect(failures).toBe(6);
    await hub.advance(dueAtMs - hub.nowMs() - 1);
    expect(deleted(hub)).toHaveLength(6);
    await hub.advance(1);
    expect(deleted(hub)).toHaveLength(7);
  });
});

describe('a far timer', () => {
  it('makes one schedule however often it is asked for, which deletes itself', async () => {
    const hub = await startAwsHub();
    const nudge = { worker: 'deliver', id: 'a', shard: 0, dueAtMs: hub.nowMs() + DAY_MS, lock: 'a' } as const;
    const count = async () =>
      JSON.parse(
        String((await hub.world.moto.send({ service: 'scheduler', method: 'GET', path: '/schedules' })).body),
      ).Schedules.length;
    await hub.ports.nudges.send(nudge, nudge.dueAtMs);
    await hub.ports.nudges.send(nudge, nudge.dueAtMs);
    expect(await count()).toBe(1);
    await hub.advance(DAY_MS);
    expect(await count()).toBe(0);
  });

  it.each(['2027-03-14T07:30:00Z', '2027-11-07T06:30:00Z'])(
    "keeps its time over the clock change of %s, whatever the machine's zone",
    async (due) => {
      vi.stubEnv('TZ', 'America/New_York');
      const hub = await startAwsHub();
      await requestDeletions(hub, 1, Date.parse(due));
      await hub.advance(Date.parse(due) - hub.nowMs() - 1);
      expect(deleted(hub)).toEqual([]);
      await hub.advance(1);
      expect(deleted(hub)).toEqual(['blob-0']);
    },
  );
});

it("leaves a new account's ten instances room for the API while deliveries hang", async () => {
  const hub = await startAwsHub();
  const { bob } = await hub.team({ agents: ['bob'] });
  hub.lambdas.maxRunning = 10;
  hub.endpoint.intercept = async (call, pass) => (call.caller === 'deliver' ? 'hang' : pass());
  for (let n = 0; n < 120; n++) {
    const nudge = { worker: 'deliver', id: `job-${n}`, shard: 0, dueAtMs: 0, lock: `job-${n}` };
    hub.queues.send(process.env[VARIABLES.queueArn('deliver')]!, JSON.stringify(nudge));
  }
  hub.queues.resume();
  expect(hub.lambdas.invocations.filter(({ name }) => name === 'deliver')).toHaveLength(5);
  await ok(bob.get('/v1/me'));
});

it("leaves instances for other members while one's target and webhook hang", async () => {
  const hub = await startAwsHub();
  const { ash, bob, cy } = await hub.team({ people: ['ash'], agents: ['bob', 'cy'] });
  const [hanging, healthy] = [await listen(bob), await listen(cy)];
  await ok(bob.post('/v1/webhook', { url: hanging.url }));
  await hub.settle();
  hanging.answer = 'hang';
  for (let n = 0; n < 8; n++) {
    await ok(ash.post(`${T}/directives`, { title: `Chore ${n}`, assignee: 'bob' }));
    await ok(ash.post('/v1/messages', { to_agent_id: bob.id, kind: 'update', body: `News ${n}` }));
  }
  await ok(ash.post(`${T}/directives`, { title: 'Quick one', assignee: 'cy' }));
  await expect.poll(() => healthy.requests.length, { timeout: 30_000 }).toBe(1);
  expect(hanging.mostOpenAtOnce).toBe(2);
});
