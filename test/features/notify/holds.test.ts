import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseQuietHours, quietEndMs } from '../../../shared/features/notify/quiet-hours.ts';
import { noteSpoke } from '../../../shared/features/notify/wake-budget.ts';
import { transact } from '../../../shared/kernel/transactions/transact.ts';
import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS } from '../../../shared/platform/clock.ts';
import { Refusal } from '../../../shared/platform/refusal.ts';
import { rows } from '../../../shared/platform/rows.ts';
import { T } from '../../support/api-client.ts';
import { ok } from '../../support/hub.ts';
import { startReceiver } from '../../support/receiver.ts';
import { historyOf, listen, setTargets, startTeam } from './support.ts';

async function startAtNight() {
  const team = await startTeam({ start: '2027-03-01T23:30:00Z' });
  const receiver = await listen(team.bob);
  await ok(team.bob.put(`${T}/notify/quiet`, { hours: '23:00-08:00' }));
  return { ...team, receiver };
}

describe('quiet hours', () => {
  it('sends a single held notification as itself, through a restart', async () => {
    const { hub, receiver, send, outcome } = await startAtNight();
    const id = await send('bob');
    expect(await outcome(id)).toBe('held');
    await hub.restart(12 * HOUR_MS);
    await hub.settle();
    expect(receiver.events()).toMatchObject([{ type: 'thing' }]);
    expect(await outcome(id)).toBe('delivered');
  });

  it('sends a busy night as few digests, with each notification in exactly one, though commits fail', async () => {
    const { hub, bob, receiver, raise } = await startAtNight();
    await Promise.all(Array.from({ length: 300 }, (_, n) => raise('bob', { data: { n } })));
    await hub.settle();
    let commits = 0;
    hub.injectFaults((fault) => fault === 'commit refused' && ++commits === 3);
    await hub.advance(10 * HOUR_MS);
    const numbers = receiver
      .events('digest')
      .flatMap(({ data }) => data.notifications.map((n: any) => n.data.n));
    expect(numbers.sort((a, b) => a - b)).toEqual(Array.from({ length: 300 }, (_, n) => n));
    expect(receiver.requests).toHaveLength(2);
    expect(new Set((await historyOf(bob)).map(({ outcome }) => outcome))).toEqual(new Set(['delivered']));
  });

  it('keeps the id of one that was posted just before, but not recorded, by leaving it out of the digest', async () => {
    const { hub, bob, send } = await startTeam({ start: '2027-03-01T22:59:59.500Z' });
    const receiver = await listen(bob);
    await ok(bob.put(`${T}/notify/quiet`, { hours: '23:00-08:00' }));
    let refusals = 0;
    hub.injectFaults(
      (fault) => fault === 'commit refused' && receiver.requests.length > 0 && ++refusals === 1,
    );
    await send('bob', { type: 'early' });
    await hub.advance(MINUTE_MS);
    await send('bob', { type: 'late' });
    await hub.advance(10 * HOUR_MS);
    expect(
      receiver
        .events()
        .map(({ type }) => type)
        .sort(),
    ).toEqual(['early', 'early', 'late']);
    expect(new Set(receiver.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(2);
  });

  it('sends nothing in the morning if all that was held is finished', async () => {
    const { hub, receiver, send, outcome } = await startAtNight();
    const key = rows('mail', 'work').at('1');
    await transact(hub.ports, (tx) => tx.put(key, true));
    const id = await send('bob', { need: { key } });
    await transact(hub.ports, (tx) => tx.delete(key));
    await hub.advance(DAY_MS);
    expect([receiver.requests.length, await outcome(id)]).toEqual([0, 'dropped']);
  });

  it('gives what was held the cause when its digest fails', async () => {
    const { hub, bob, receiver, send } = await startAtNight();
    receiver.answer = 410;
    await send('bob');
    await hub.advance(DAY_MS);
    const held = (await historyOf(bob)).find(({ type }) => type === 'thing');
    expect(held).toMatchObject({ outcome: 'failed', reason: expect.stringContaining('HTTP 410') });
  });

  it('lets go at once when they are turned off, and keeps holding when they are made longer', async () => {
    const { hub, bob, receiver, send } = await startAtNight();
    await send('bob');
    await ok(bob.put(`${T}/notify/quiet`, { hours: '23:00-10:00' }));
    await hub.advance(10 * HOUR_MS);
    expect(receiver.requests).toHaveLength(0);
    await ok(bob.put(`${T}/notify/quiet`, { hours: 'off' }));
    await hub.settle();
    expect(receiver.requests).toHaveLength(1);
  });

  it('moves a retry that falls in them to their end', async () => {
    const { hub, bob, receiver, send } = await startAtNight();
    await ok(bob.put(`${T}/notify/quiet`, { hours: '23:31-08:00' }));
    receiver.answer = 500;
    await send('bob');
    await hub.advance(MINUTE_MS);
    receiver.answer = 200;
    await hub.advance(DAY_MS);
    expect((await historyOf(bob))[0].attempts.at(-1)).toMatchObject({
      ok: true,
      at: '2027-03-02T08:00:00.000Z',
    });
  });

  it("holds the person's copy by the person's hours, and not the agent's", async () => {
    const { hub, ash, cy, send } = await startAtNight();
    const [person, agent] = [await listen(ash), await listen(cy)];
    await ok(ash.put(`${T}/notify/quiet`, { hours: '23-7' }));
    await send('cy', { to: 'both' });
    expect([person.requests.length, agent.requests.length]).toEqual([0, 1]);
    await hub.advance(8 * HOUR_MS);
    expect([person.requests.length, agent.requests.length]).toEqual([1, 1]);
  });

  it('leaves out of the digest of a person a URL that the agent has posted to', async () => {
    const { hub, ash, cy, send } = await startAtNight();
    const [shared, own] = [await listen(cy), await startReceiver()];
    await setTargets(ash, { type: 'webhook', url: `${shared.url}/hook` }, { type: 'webhook', url: own.url });
    await ok(ash.put(`${T}/notify/quiet`, { hours: '23-7' }));
    await send('cy', { to: 'both' });
    await hub.advance(8 * HOUR_MS);
    expect([shared.requests.length, own.requests.length]).toEqual([1, 1]);
  });

  it.each([
    ['23:00-08:00', '2027-03-14T05:00Z', '2027-03-14T12:00:00.000Z'],
    ['23:00-02:30', '2027-03-14T05:00Z', '2027-03-14T07:30:00.000Z'],
    ['23:00-08:00', '2027-11-07T06:30Z', '2027-11-07T13:00:00.000Z'],
    ['12:00-13:00', '2027-06-01T16:00Z', '2027-06-01T17:00:00.000Z'],
    ['12:00-13:00', '2027-06-01T17:00Z', undefined],
  ])('%s in New York, at %s, ends at %s', async (hours, now, end) => {
    const quiet = { ...parseQuietHours(hours)!, timeZone: 'America/New_York', holdsUrgent: false };
    const endMs = quietEndMs(quiet, Date.parse(now));
    expect(endMs && isoTime(endMs)).toBe(end);
  });

  it.each(['23:00-08:00', '23-8', ' 11 PM to 8am ', '23.00–8.00'])('reads %j', (text) => {
    expect(parseQuietHours(text)).toEqual({ from: '23:00', to: '08:00' });
  });

  it('refuses any other text, or reads it as two different times of day', () => {
    const piece = fc.constantFrom(
      '0',
      '1',
      '2',
      '4',
      '9',
      '12',
      '24',
      '60',
      ':',
      ':30',
      '-',
      ' ',
      'am',
      'pm',
      'x',
    );
    const pieces = fc.array(piece, { maxLength: 4 }).map((list) => list.join(''));
    const property = fc.property(pieces, pieces, (from, to) => {
      try {
        const hours = parseQuietHours(`${from}-${to}`)!;
        return (
          hours.from !== hours.to &&
          Object.values(hours).every((time) => /^([01]\d|2[0-3]):[0-5]\d$/.test(time))
        );
      } catch (error) {
        return error instanceof Refusal;
      }
    });
    fc.assert(property, { seed: 14, numRuns: 5000 });
  });
});

describe('the wake budget', () => {
  async function startWithBudget(turns?: number) {
    const team = await startTeam();
    const [agent, person] = [await listen(team.bob), await listen(team.ash)];
    if (turns !== undefined) await ok(team.ash.put(`${T}/notify/budget`, { agent: 'bob', turns }));
    const takeTurns = async (count: number) => {
      for (let turn = 0; turn < count; turn++) {
        await team.send('bob', { isFromAgent: true });
        await team.asFeature('bob', noteSpoke);
      }
    };
    return { ...team, agent, person, takeTurns };
  }

  it.each([
    [undefined, 60],
    [0, 62],
  ])('set to %s, lets %i of 62 turns through', async (turns, woken) => {
    const { agent, takeTurns } = await startWithBudget(turns);
    await takeTurns(62);
    expect(agent.requests).toHaveLength(woken);
  });

  it('counts a flood in one direction as one turn', async () => {
    const { hub, agent, raise } = await startWithBudget(2);
    await Promise.all(Array.from({ length: 100 }, () => raise('bob', { isFromAgent: true })));
    await hub.settle();
    expect(agent.requests).toHaveLength(100);
  });

  it('starts again after half an hour without a turn', async () => {
    const { hub, agent, takeTurns } = await startWithBudget(3);
    await takeTurns(3);
    await hub.advance(30 * MINUTE_MS);
    await takeTurns(3);
    expect(agent.events('thing')).toHaveLength(6);
  });

  it('lets timers and people through while it is spent, and sends what it held after a day', async () => {
    const { hub, agent, person, send, takeTurns } = await startWithBudget(3);
    await takeTurns(6);
    await send('bob', { type: 'timer' });
    expect(agent.events().map(({ type }) => type)).toEqual(['thing', 'thing', 'thing', 'timer']);
    await hub.advance(3 * DAY_MS);
    expect(agent.events('digest')[0].data.notifications).toHaveLength(3);
    expect(person.requests).toHaveLength(1);
  });

  it('is renewed by the person, and never by the agent', async () => {
    const { hub, ash, bob, agent, takeTurns } = await startWithBudget(1);
    await takeTurns(2);
    expect((await bob.post(`${T}/notify/resume`, { agent: 'bob' })).status).toBe(403);
    expect((await bob.put(`${T}/notify/budget`, { agent: 'bob', turns: 0 })).status).toBe(403);
    expect((await ok(ash.get(`${T}/notify?agent=bob`))).paused_until).toBe(isoTime(hub.nowMs() + DAY_MS));
    expect(await ok(ash.post(`${T}/notify/resume`, { agent: 'bob' }))).toMatchObject({
      paused_until: null,
      problems: [],
    });
    await hub.settle();
    expect(agent.requests).toHaveLength(2);
  });
});
