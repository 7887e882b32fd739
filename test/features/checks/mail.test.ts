import { describe, expect, it } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../shared/platform/clock.ts';
import { T } from '../../support/api-client.ts';
import { ok, startLocalTestHub } from '../../support/hub.ts';
import { takeEverything } from '../notify/support.ts';
import { ask, bodiesOf, clearInbox, hear, send, startTeam } from './support.ts';

async function start() {
  const team = await startTeam(startLocalTestHub());
  const heard = await hear(team.hub, team.bob);
  /** The reports that come in the next minute. */
  async function next() {
    await team.hub.advance(MINUTE_MS);
    const reports = heard.reports();
    heard.requests.length = 0;
    return reports;
  }
  return { ...team, heard, next };
}

describe('nobody is woken for nothing', () => {
  it('not by mail to oneself, a new member, or clearing the inbox', async () => {
    const { hub, bob, cy, next } = await start();
    await ask(bob, bob);
    await ok(hub.owner.post(`${T}/agents`, { name: 'eve' }));
    expect(await next()).toEqual([]);
    await send(cy, bob, 'News');
    expect((await next()).map((report) => bodiesOf(report))).toEqual([['News']]);
    await clearInbox(bob);
    expect(await next()).toEqual([]);
  });

  it("a person who takes everything hears of their agent's mail, but not of their own", async () => {
    const { hub, ash, bob, cy, next } = await start();
    const phone = await hear(hub, ash);
    await takeEverything(ash);
    await ask(ash, bob);
    expect([(await next()).length, phone.reports().length]).toEqual([1, 0]);
    await send(cy, bob, 'News');
    expect([(await next()).length, phone.reports().length]).toEqual([1, 1]);
  });

  it('a message counts as having woken its recipient only if a report listed it', async () => {
    const { hub, bob, cy } = await startTeam(startLocalTestHub());
    const read = await send(cy, bob, 'News');
    await clearInbox(bob);
    await hear(hub, bob);
    const reported = await send(cy, bob, `More about ${read}`);
    await hub.advance(MINUTE_MS);
    const woken = async (id: number) => (await ok(cy.get(`/v1/messages/${id}`))).deliveries[0].woken;
    expect([await woken(read), await woken(reported)]).toEqual([false, true]);
  });

  it('mail that was read before its report is seen in chat', async () => {
    const { hub, bob, cy, next, save, reports } = await start();
    await save();
    await send(cy, bob, 'First');
    await hub.settle();
    await ask(cy, bob, 'Second?');
    await clearInbox(bob);
    expect((await next()).map((report) => bodiesOf(report))).toEqual([['First']]);
    expect((await reports())[0]).toMatchObject({
      outcome: 'quiet',
      surfaced: [],
      seen_in_chat: [{ body: 'Second?' }],
    });
  });

  it('a report that waited does not wake an agent who has acknowledged its mail, but reaches its person', async () => {
    const { hub, ash, bob, cy, heard, next } = await start();
    const phone = await hear(hub, ash);
    await takeEverything(ash);
    heard.answer = phone.answer = 500;
    await ask(cy, bob);
    await hub.settle();
    await clearInbox(bob);
    heard.answer = phone.answer = 200;
    expect([(await next()).length, phone.reports().length]).toEqual([0, 1]);
    await send(cy, bob, 'News');
    expect((await next()).map((report) => bodiesOf(report))).toEqual([['News']]);
  });

  it('so is mail of any kind that was answered, though the inbox was never read', async () => {
    const { hub, bob, cy, dee, next, save, reports } = await start();
    await save();
    await send(cy, bob, 'First');
    await hub.settle();
    const ids = [await ask(cy, bob, 'Second?'), await send(cy, bob, 'Third')];
    ids.push((await ok(cy.post('/v1/broadcast', { kind: 'update', body: 'Fourth' }))).id);
    for (const re of ids) await send(bob, cy, 'Yes', { kind: 'reply', re });
    const { id } = await ok(cy.post('/v1/broadcast', { kind: 'question', body: 'Anyone?' }));
    await send(dee, cy, 'Me', { kind: 'reply', re: id });
    expect((await next()).map((report) => bodiesOf(report))).toEqual([['First'], ['Anyone?']]);
    expect(bodiesOf((await reports())[0], 'seen_in_chat')).toEqual(['Second?', 'Third', 'Fourth']);
  });

  it('saving a check, or removing it, tells nothing twice', async () => {
    const { ash, bob, cy, next, save } = await start();
    const bodiesAfter = async (body: string) => {
      await send(cy, bob, body);
      return (await next()).map((report) => bodiesOf(report));
    };
    expect(await bodiesAfter('By default')).toEqual([['By default']]);
    await save();
    expect(await bodiesAfter('Saved')).toEqual([['Saved']]);
    await ok(ash.delete(`${T}/checks/inbox`));
    expect(await bodiesAfter('By default again')).toEqual([['By default again']]);
  });
});

describe('attention in mail', () => {
  it('only a question or a task waits, and only until it is answered', async () => {
    const { ash, bob, cy, dee, next } = await start();
    const waiting = async () => (await ok(ash.get(`${T}/surfaced`))).items.map(({ contact }: any) => contact);
    await send(dee, bob, 'Work complete. Good?', { kind: 'notice' });
    const id = await send(cy, bob, 'Book it', { kind: 'task' });
    await next();
    await send(bob, cy, 'Something else');
    await next();
    expect(await waiting()).toEqual(['cy']);
    await send(bob, cy, 'Booked', { kind: 'reply', re: id });
    expect([await next(), await waiting()]).toEqual([[], []]);
  });

  it('surfaces a second question that follows the answer too fast for a run to come between', async () => {
    const { hub, bob, cy, next, prefer } = await start();
    await prefer({ notifications: 'attention' });
    const id = await ask(cy, bob);
    await hub.settle();
    await send(bob, cy, 'That one', { kind: 'reply', re: id });
    await ask(cy, bob, 'And then?');
    expect((await next()).map(({ surfaced, new_messages }) => [surfaced.length, new_messages])).toEqual([
      [1, []],
      [1, []],
    ]);
  });

  it('surfaces a contact again when the inbox was cleared and a new question follows', async () => {
    const { bob, cy, next, prefer } = await start();
    await prefer({ notifications: 'attention' });
    await ask(cy, bob);
    expect(await next()).toHaveLength(1);
    await ask(cy, bob, 'Well?');
    expect(await next()).toHaveLength(0);
    await clearInbox(bob);
    await next();
    await ask(cy, bob, 'Still there?');
    expect(await next()).toHaveLength(1);
  });

  it('surfaces a question to everyone once', async () => {
    const { bob, cy, dee, next } = await start();
    await ok(cy.post('/v1/broadcast', { kind: 'question', body: 'Who can drive?' }));
    expect(await next()).toMatchObject([
      { surfaced: [{ contact: 'cy' }], new_messages: [{ kind: 'question' }] },
    ]);
    await send(dee, bob, 'News');
    expect(await next()).toMatchObject([{ surfaced: [] }]);
  });

  it('tells the person once of each overdue question, though the agent has no target or check', async () => {
    const { hub, ash, bob, cy } = await startTeam(startLocalTestHub());
    const phone = await hear(hub, ash);
    await ask(bob, cy);
    await clearInbox(cy);
    await hub.advance(2 * DAY_MS);
    await ask(bob, cy, 'And another thing?');
    await clearInbox(cy);
    await hub.advance(DAY_MS - HOUR_MS);
    expect(phone.reports()).toHaveLength(1);
    await hub.advance(3 * DAY_MS);
    expect(phone.reports()).toMatchObject([
      { surfaced: [{ contact: 'cy' }] },
      { surfaced: [{ contact: 'cy' }] },
    ]);
  });

  it('chases a question that was asked before the check was saved, to a contact who is waiting too', async () => {
    const { hub, bob, cy, heard, next, save } = await start();
    await ask(bob, cy);
    await hub.advance(HOUR_MS);
    await save({ schedule: 'every 6h' });
    await ask(cy, bob);
    await next();
    await hub.advance(3 * DAY_MS);
    expect(heard.reports()).toMatchObject([
      { surfaced: [{ reasons: ['Waiting on you', 'No reply in 1 day'] }] },
    ]);
  });

  it('waits as many days as the preference says, with no schedule, and not for an answered question', async () => {
    const { hub, bob, cy, dee, heard, prefer } = await start();
    await prefer({ unanswered_days: 3 });
    await ask(bob, cy);
    const id = await ask(bob, dee);
    await hub.advance(2 * DAY_MS);
    await send(dee, bob, 'That one', { kind: 'reply', re: id });
    await hub.advance(DAY_MS - HOUR_MS);
    expect(heard.reports().flatMap(({ surfaced }) => surfaced)).toEqual([]);
    await hub.advance(3 * DAY_MS);
    expect(heard.reports().flatMap(({ surfaced }) => surfaced)).toMatchObject([
      { contact: 'cy', reasons: ['No reply in 3 days'] },
    ]);
  });
});

describe('preferences for mail', () => {
  it('are global and per contact, and count from the next run', async () => {
    const { ash, bob, cy, dee, next, prefer } = await start();
    await prefer({ contact: 'cy', notifications: 'none' });
    await send(cy, bob, 'Muted');
    await send(dee, bob, 'Heard');
    expect((await next()).map((report) => bodiesOf(report))).toEqual([['Heard']]);
    expect(await prefer({ contact: 'cy', reset: true })).toMatchObject({ overrides: [] });
    await send(cy, bob, 'Heard again');
    expect((await next()).map((report) => bodiesOf(report))).toEqual([['Heard again']]);
    expect((await ok(ash.get(`${T}/check-preferences?agent=bob`))).preferences).toMatchObject({
      notifications: 'all_messages',
      unanswered_days: 1,
    });
  });

  it("are a person's to change, and refuse what they do not know", async () => {
    const { ash, bob } = await start();
    const path = `${T}/check-preferences`;
    expect((await bob.patch(path, { notifications: 'none' })).status).toBe(403);
    expect((await ash.patch(path, { unanswered_days: 0 })).status).toBe(400);
    expect((await ash.patch(path, { contact: 'cyy' })).body.hint).toContain('Did you mean "cy"?');
  });
});

it("reports a file in the member's inbox folder once, and not one that the member put there", async () => {
  const { bob, cy, next } = await start();
  await ok(bob.put(`${T}/files/member/bob/inbox/mine.md`, 'A note to myself'));
  await ok(cy.put(`${T}/files/member/bob/inbox/review.md`, 'Please review'));
  expect(await next()).toMatchObject([
    { new_messages: [{ id: 'member/bob/inbox/review.md', from: 'cy', kind: 'file', body: 'Please review' }] },
  ]);
  for (const body of ['One', 'Two']) {
    await send(cy, bob, body);
    expect((await next()).map((report) => bodiesOf(report))).toEqual([[body]]);
  }
});

it('reports the largest body unchanged, and a backlog too large for one report in several', async () => {
  const { hub, bob, cy, heard, next } = await start();
  const large = 'é'.repeat(131_072);
  await send(cy, bob, large);
  await hub.settle();
  expect(bodiesOf(heard.reports()[0])).toEqual([large]);
  const ids = [];
  for (let count = 0; count < 18; count++) ids.push(await send(cy, bob, large));
  const later = (await next()).slice(1);
  expect(later).toHaveLength(2);
  expect(later.flatMap((report) => report.new_messages.map(({ id }: any) => id))).toEqual(ids);
});
