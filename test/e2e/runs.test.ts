import { describe, expect, it } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../shared/platform/clock.ts';
import { startTeam } from '../features/runners/support.ts';
import { T } from '../support/api-client.ts';
import { ok, startHub } from '../support/hub.ts';
import { mcpOverHttp } from '../support/mcp-client.ts';
import { startReceiver } from '../support/receiver.ts';

async function start() {
  const team = await startTeam();
  const { bob } = team;
  await ok(bob.put(`${T}/watch`));
  return {
    ...team,
    begin: (holder = 'one', more = {}) =>
      ok(bob.post(`${T}/runs`, { holder, machine: 'laptop', program: 'command', stays: true, ...more })),
    renew: ({ id }: any) => bob.post(`${T}/runs/${id}/renew`),
    end: ({ id }: any, more = {}) => ok(bob.post(`${T}/runs/${id}/end`, { exit_code: 0, ...more })),
    problems: () => team.phone.events('problem').map(({ data }) => data.problem),
  };
}

describe('a run', () => {
  it('goes to one of many runners that ask at once', async () => {
    const { bob, tell, begin } = await start();
    await tell('Work');
    const answers = await Promise.all(['a', 'b', 'c', 'd'].map((holder) => begin(holder)));
    expect(answers.filter(({ run }) => run)).toHaveLength(1);
    expect((await ok(bob.get(`${T}/watch`))).notification).toBeNull();
  });

  it('can begin as soon as a directive is stored, if the runner is the only target', async () => {
    const hub = await startHub({ nudges: 'dropped' });
    const { ash, bob } = await hub.team({ people: ['ash'], agents: ['bob'] });
    await ok(bob.put(`${T}/watch`));
    async function queuedAfter(title: string) {
      await ok(ash.post(`${T}/directives`, { assignee: 'bob', title }));
      return (await ok(bob.get(`${T}/watch`))).ids.length;
    }
    expect(await queuedAfter('First')).toBe(1);
    await ok(bob.post(`${T}/notify/targets`, { type: 'webhook', url: (await startReceiver()).url }));
    expect(await queuedAfter('Second')).toBe(1);
  });

  it('stays live while it is renewed, and passes to another machine when its own goes silent', async () => {
    const { hub, tell, begin, renew, runs } = await start();
    await tell('Work');
    const { run } = await begin();
    for (const _ of [1, 2, 3]) {
      await hub.advance(MINUTE_MS);
      await ok(renew(run));
    }
    expect(await begin('two')).toEqual({ run: null, held_by: 'one', retry_after: 120 });
    await hub.advance(2 * MINUTE_MS);
    expect((await begin('two')).run.ids).toEqual(run.ids);
    expect((await renew(run)).status).toBe(409);
    expect((await runs()).map(({ outcome }) => outcome)).toEqual(['lost', 'running']);
  });

  it('says at its end whether anything else waits', async () => {
    const { hub, tell, begin, end } = await start();
    await hub.advance(MINUTE_MS);
    await begin();
    await tell('First');
    const { run } = await begin();
    await tell('Second');
    const ends = [await end(run)];
    for (const exit_code of [1, 0]) ends.push(await end((await begin()).run, { exit_code }));
    expect(ends.map(({ is_idle }) => is_idle)).toEqual([false, false, true]);
    expect((await begin()).run).toBeNull();
  });

  it('has its runner ask again if the watch was stopped meanwhile', async () => {
    const { hub, bob, tell, begin, end } = await start();
    await hub.advance(MINUTE_MS);
    await begin();
    await tell('Work');
    const { run } = await begin();
    await ok(bob.delete(`${T}/watch`));
    await hub.settle();
    expect((await end(run)).is_idle).toBe(false);
  });

  it('outlasts a hub that was away for longer than its lease', async () => {
    const { hub, tell, begin, renew } = await start();
    await tell('Work');
    const { run } = await begin();
    await hub.restart(10 * MINUTE_MS);
    await ok(renew(run));
    expect((await begin('two')).run).toBeNull();
  });

  it('is recorded once, for its agent and its person only', async () => {
    const { hub, cy, tell, begin, end, runs } = await start();
    await tell('Count the sheep');
    const { run } = await begin();
    await hub.advance(MINUTE_MS);
    const usage = { input_tokens: 100, output_tokens: 7, cost_usd: 0.5 };
    await end(run, { usage });
    await end(run, { exit_code: 9 });
    const why = [{ type: 'directive.new', summary: expect.stringContaining('Count the sheep') }];
    expect(await runs()).toMatchObject([
      { machine: 'laptop', why, seconds: 60, outcome: 'done', exit_code: 0, usage },
    ]);
    expect((await cy.get(`${T}/runs?agent=bob`)).status).toBe(403);
    expect((await hub.cli(['runner', 'history', 'acme', '--agent', 'bob'])).stdout).toContain(
      'command on laptop: Done in 60.0 s. 100 tokens in, 7 out. $0.5000.',
    );
  });

  it("renews its agent's claims, which an idle runner does not", async () => {
    const { hub, ash, bob, tell, begin, renew, end } = await start();
    const { slug } = await tell('Take me', { assignee: '@backlog' });
    await tell('Work');
    const { run } = await begin();
    await ok(bob.post(`${T}/directives/${slug}/claim`, { for: '3m' }));
    async function holderAfterSixMinutes(eachMinute: () => Promise<unknown>) {
      for (const _ of [1, 2, 3, 4, 5, 6]) await hub.advance(MINUTE_MS).then(eachMinute);
      return (await ok(ash.get(`${T}/directives/${slug}`))).holder;
    }
    expect(await holderAfterSixMinutes(() => ok(renew(run)))).toBe('bob');
    await end(run);
    expect(await holderAfterSixMinutes(begin)).toBeNull();
  });

  it('hears of a P0 in its next tool result, once', async () => {
    const { bob, tell, begin } = await start();
    const mcp = await mcpOverHttp(bob);
    const mention = async () => (await mcp.use('list_agents')).urgent;
    await tell('What woke it', { priority: 'P0' });
    expect(await mention()).toBeUndefined();
    await begin();
    await tell('It can wait', { priority: 'P1' });
    expect(await mention()).toBeUndefined();
    await tell('Fire', { priority: 'P0' });
    expect([await mention(), await mention()]).toEqual([
      expect.stringContaining('A P0 has arrived'),
      undefined,
    ]);
  });
});

describe('runs', () => {
  it('are capped in a day, so a loop of reminders ends, and the person is told once', async () => {
    const { hub, bob, begin, end, runs, problems } = await start();
    for (const turn of [1, 2, 3, 4, 5]) {
      await ok(bob.post(`${T}/directives`, { assignee: 'bob', title: `Again ${turn}`, when: '1m' }));
      await hub.advance(MINUTE_MS);
      const { run } = await begin('one', { max_runs: 3 });
      if (run) await end(run);
    }
    await hub.settle();
    expect(await runs()).toHaveLength(3);
    expect(problems()).toMatchObject([{ state: 'started', text: expect.stringContaining('3 runs') }]);
    await hub.advance(DAY_MS);
    expect((await begin('one', { max_runs: 3 })).run.ids).toHaveLength(2);
  });

  it('stop when the wake budget is spent', async () => {
    const { hub, ash, bob, cy, begin, end, runs } = await start();
    await hub.cli(['notify', 'budget', 'acme', '2', '--agent', 'bob']);
    for (const turn of [1, 2, 3, 4]) {
      await ok(cy.post(`${T}/directives`, { assignee: 'bob', title: `Ping ${turn}` }));
      await hub.settle();
      const { run } = await begin();
      await ok(bob.post(`${T}/directives`, { assignee: 'cy', title: `Pong ${turn}` }));
      if (run) await end(run);
    }
    expect(await runs()).toHaveLength(2);
    expect((await ok(ash.get(`${T}/agents/bob/notify`))).paused_until).not.toBeNull();
  });
});

describe('an agent', () => {
  it('is listed as running, asleep or unreachable', async () => {
    const { hub, bob, tell, begin, end, state } = await start();
    const states = [await state()];
    const after = async (step: () => Promise<unknown>) => states.push(await step().then(state));
    let run: unknown;
    await after(begin);
    await tell('Work');
    await after(async () => ({ run } = await begin()));
    await after(() => end(run));
    await after(() => bob.post(`${T}/watch/leave`));
    await after(begin);
    await after(() => hub.advance(20 * MINUTE_MS));
    expect(states).toEqual([
      'unreachable',
      'asleep',
      'running',
      'asleep',
      'unreachable',
      'asleep',
      'unreachable',
    ]);
    expect((await hub.cli(['agent', 'list', 'acme'])).stdout).toMatch(/bob .* unreachable/);
  });

  it('whose runner is gone troubles its person only when work waits, and until it is back', async () => {
    const { hub, tell, begin, problems } = await start();
    await begin();
    await hub.advance(5 * HOUR_MS);
    expect(problems()).toEqual([]);
    await tell('Work');
    await hub.advance(HOUR_MS);
    await begin();
    await hub.settle();
    expect(problems().map(({ state }) => state)).toEqual(['started', 'ended']);
  });
});
