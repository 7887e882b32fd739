import { expect, it } from 'vitest';
import { MINUTE_MS } from '../../../shared/platform/clock.ts';
import { type ApiClient, ok, T } from '../../support/api-client.ts';
import { startLocalTestHub } from '../../support/hub.ts';

const begin = (agent: ApiClient) =>
  ok(agent.post(`${T}/runs`, { holder: 'one', machine: 'here', program: 'command', stays: true }));

it.each(['own', 'second'])('a runner with its %s key that finds no work writes nothing', async (key) => {
  const hub = await startLocalTestHub();
  const { ash, bob } = await hub.team({ people: ['ash'], agents: ['bob'] });
  const runner = key === 'own' ? bob : hub.as((await ok(ash.post(`${T}/agents/bob/second-key`))).key);
  await ok(runner.put(`${T}/watch`));
  await hub.advance(MINUTE_MS);
  await begin(runner);
  await hub.settle();
  expect((await hub.meter.measure(() => begin(runner))).rowsWritten).toBe(0);
});

it('a broadcast reaches each runner once, although their queues do not fit one commit', async () => {
  const hub = await startLocalTestHub();
  const names = Array.from({ length: 45 }, (_, index) => `agent-${index}`);
  const team = await hub.team({ people: ['ash'], agents: ['bob', ...names] });
  const agents = names.map((name) => team[name] as ApiClient);
  for (const agent of agents) await ok(agent.put(`${T}/watch`));
  await ok((team.bob as ApiClient).post(`${T}/directives`, { assignee: '*', title: 'Stand up' }));
  await hub.settle();
  const queued = await Promise.all(agents.map(async (agent) => (await ok(agent.get(`${T}/watch`))).ids));
  expect(queued.map((ids) => ids.length)).toEqual(names.map(() => 1));
});
