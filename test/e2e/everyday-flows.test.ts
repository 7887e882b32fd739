// The flows that `npm run cost` bills. On AWS each also counts its calls, and fails if its price has risen.
import { readFileSync } from 'node:fs';
import { expect, it, type TestContext } from 'vitest';
import { targetKinds } from '../../shared/connectors/target-kinds.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../shared/platform/clock.ts';
import type { AwsPlatform } from '../aws/rig/platform.ts';
import { billingOf } from '../cost/billing.ts';
import { FLOWS, type Flow } from '../cost/flows.ts';
import { perMillion, times } from '../cost/prices.ts';
import { type ApiClient, T } from '../support/api-client.ts';
import { ok, startHub } from '../support/hub.ts';
import { startReceiver } from '../support/receiver.ts';
import { socketOf } from '../support/socket.ts';

const WARM_UP_ROUNDS = 2;
/** At the fleet's pace this is half an hour, the longest period of any write that only some rounds make. */
const ROUNDS = 21;
const PLAYED = WARM_UP_ROUNDS + ROUNDS;
/** A thousand messages a day for each agent, whose every request comes after the roster's 3 s. */
const FLEET = { betweenStepsMs: 5 * SECOND_MS, betweenRoundsMs: 76 * SECOND_MS };
const ROUNDS_PER_HEARTBEAT = 5;
const STREAM = { betweenStepsMs: 50, betweenRoundsMs: 50 };
/** 2 KB of real prose, since rows are deflated and a run of one letter would cost next to nothing. */
const PROSE = readFileSync(new URL('../cost/message.txt', import.meta.url), 'utf8');

interface Exchange {
  message?: object;
  headers?: Record<string, string>;
  pace?: typeof FLEET;
  aroundReading?(read: () => Promise<void>): Promise<void>;
}

async function startScene({ task }: TestContext) {
  const [hub, receiver] = [await startHub(), await startReceiver()];
  const { ash, bob } = await hub.team({ agents: ['ash', 'bob'] });
  const usageSince = hub.name === 'aws' ? billingOf(hub as unknown as AwsPlatform) : undefined;
  type Agent = typeof ash;

  async function exchange(from: Agent, to: Agent, how: Exchange = {}) {
    const { message, headers, pace = FLEET, aroundReading = (read) => read() } = how;
    const sent = { to_agent_id: to.id, kind: 'update', body: PROSE, ...message };
    const { id } = await ok(from.post('/v1/messages', sent, headers));
    await hub.advance(pace.betweenStepsMs);
    await aroundReading(async () => {
      expect((await ok(to.get('/v1/inbox'))).messages.at(-1)).toMatchObject({ id, body: sent.body });
      await hub.advance(pace.betweenStepsMs);
      expect((await ok(to.get(`/v1/inbox?after=${id}`))).messages).toEqual([]);
    });
    await hub.advance(pace.betweenRoundsMs);
    return id;
  }

  async function repeat({ name, atMost }: Flow, play: (round: number) => Promise<unknown>) {
    for (let round = 0; round < PLAYED; round++) {
      if (round === WARM_UP_ROUNDS) usageSince?.();
      await play(round);
    }
    if (!usageSince) return;
    const usage = times(1 / ROUNDS, usageSince());
    task.meta.bill = { [name]: usage };
    expect(perMillion(usage)).toBeLessThanOrEqual(atMost);
  }

  const setWebhook = (agent: Agent) => ok(agent.post('/v1/webhook', { url: receiver.url }));
  const setTarget = (type = 'webhook') =>
    ok(bob.post(`${T}/notify/targets`, { type, url: `${receiver.url}/hooks`, token: 'secret' }));
  return { hub, receiver, ash, bob, exchange, repeat, setWebhook, setTarget };
}

it.for([
  { flow: FLOWS.polled },
  { flow: FLOWS.polledStream, pace: STREAM },
  { flow: FLOWS.polledShort, message: { body: PROSE.slice(0, 300) } },
])('$flow.name', async ({ flow, message, pace }, context) => {
  const { ash, bob, exchange, repeat } = await startScene(context);
  await repeat(flow, () => exchange(ash, bob, { message, pace }));
});

it.for([{ flow: FLOWS.pushed }, { flow: FLOWS.pushedStream, pace: STREAM }])(
  '$flow.name',
  async ({ flow, pace }, context) => {
    const { ash, bob, receiver, exchange, repeat, setWebhook } = await startScene(context);
    await setWebhook(bob);
    const ids: number[] = [];
    await repeat(flow, async () => ids.push(await exchange(ash, bob, { pace })));
    expect(receiver.events().map(({ message }) => message.id)).toEqual(ids);
  },
);

it(FLOWS.conversation.name, async (context) => {
  const { hub, ash, bob, receiver, exchange, repeat, setWebhook } = await startScene(context);
  for (const agent of [ash, bob]) await setWebhook(agent);
  await repeat(FLOWS.conversation, async (round) => {
    const re = await exchange(ash, bob, { message: { kind: 'question' } });
    await exchange(bob, ash, { message: { kind: 'reply', re } });
    // A question's deadline was cancelled, but its nudge still comes a day later.
    if (round === WARM_UP_ROUNDS - 1 || round === PLAYED - 1) await hub.advance(DAY_MS);
  });
  expect(receiver.events()).toHaveLength(2 * PLAYED);
});

it(FLOWS.idempotent.name, async (context) => {
  const { ash, bob, exchange, repeat } = await startScene(context);
  await repeat(FLOWS.idempotent, (round) =>
    exchange(ash, bob, { headers: { 'idempotency-key': `key-${round}` } }),
  );
});

const REPORTED_TO = ['webhook', 'ntfy', 'slack', 'openclaw'] as const;

it('has a flow for every kind of target', () => {
  expect(targetKinds.map(({ type }) => type).sort()).toEqual([...REPORTED_TO, 'fcp', 'watch'].sort());
});

it.for(REPORTED_TO.map((type) => ({ type, flow: FLOWS[type] })))(
  '$flow.name',
  async ({ type, flow }, context) => {
    const { ash, bob, receiver, exchange, repeat, setTarget } = await startScene(context);
    await setTarget(type);
    await repeat(flow, () => exchange(ash, bob));
    expect(receiver.requests).toHaveLength(PLAYED);
  },
);

/** As `mailroom run` does: at each ring it begins a run, and the run's end tells it that no more waits. */
async function startRunner(agent: ApiClient) {
  await ok(agent.put(`${T}/watch`, {}));
  const { socket, heard } = await socketOf(agent, 'runner');
  const runner = { holder: 'process', machine: 'laptop', program: 'command', stays: true };
  const begin = async () => (await ok(agent.post(`${T}/runs`, runner))).run;
  let runs = 0;
  return async (work: () => Promise<unknown>) => {
    expect(await heard()).toEqual(['look']);
    const { id } = await begin();
    await work();
    if (!(await ok(agent.post(`${T}/runs/${id}/end`, { exit_code: 0 }))).is_idle)
      expect(await begin()).toBeNull();
    if (++runs % ROUNDS_PER_HEARTBEAT === 0) socket.send('alive');
  };
}

it(FLOWS.runner.name, async (context) => {
  const { ash, bob, exchange, repeat } = await startScene(context);
  const aroundReading = await startRunner(bob);
  await repeat(FLOWS.runner, () => exchange(ash, bob, { aroundReading }));
});

it(FLOWS.directive.name, async (context) => {
  const { hub, ash, bob, repeat } = await startScene(context);
  const run = await startRunner(bob);
  await repeat(FLOWS.directive, async (round) => {
    const { slug } = await ok(ash.post(`${T}/directives`, { title: `Errand ${round}`, assignee: 'bob' }));
    await hub.advance(FLEET.betweenStepsMs);
    await run(async () => {
      await hub.advance(FLEET.betweenStepsMs);
      await ok(bob.post(`${T}/directives/${slug}/ack`));
    });
    await hub.advance(FLEET.betweenRoundsMs);
  });
});

it(FLOWS.quietCheck.name, async (context) => {
  const { hub, repeat } = await startScene(context);
  await ok(hub.owner.post(`${T}/checks`, { name: 'often', agent: 'bob', schedule: 'every 15m' }));
  await repeat(FLOWS.quietCheck, () => hub.advance(15 * MINUTE_MS));
  const { items } = await ok(hub.owner.get(`${T}/checks/often/runs?agent=bob`));
  expect(items).toHaveLength(PLAYED);
});

it(FLOWS.reminder.name, async (context) => {
  const { hub, ash, bob, receiver, repeat, setTarget } = await startScene(context);
  await setTarget();
  await repeat(FLOWS.reminder, async (round) => {
    const reminder = { title: `Reminder ${round}`, assignee: 'bob', when: '1d' };
    const { slug } = await ok(ash.post(`${T}/directives`, reminder));
    await hub.advance(DAY_MS);
    await ok(bob.post(`${T}/directives/${slug}/ack`));
  });
  expect(receiver.events()).toHaveLength(PLAYED);
});

it(FLOWS.emptyPoll.name, async (context) => {
  const { hub, bob, repeat } = await startScene(context);
  await repeat(FLOWS.emptyPoll, async () => {
    expect((await ok(bob.get('/v1/inbox'))).messages).toEqual([]);
    await hub.advance(30 * SECOND_MS);
  });
});
