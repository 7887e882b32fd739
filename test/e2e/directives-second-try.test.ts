import { describe, expect, it } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../shared/platform/clock.ts';
import {
  act,
  answersOf,
  contextOf,
  exportAll,
  show,
  startHome,
  startTeam,
  tell,
  update,
} from '../features/directives/support.ts';
import { type ApiClient, ok, T } from '../support/api-client.ts';
import { mcpOverHttp } from '../support/mcp-client.ts';

const QUESTION = { on_user: 'human', question: 'Drop it?', options: ['Yes', 'No'] };
const BLOCKED = { status: 'blocked', blocked_on: 'human' };

/** Such as `directive Migrate`, with a final `!` if it is a reason to wake. */
const needsOf = async (member: ApiClient): Promise<string[]> =>
  (await ok(member.get(`${T}/needs`))).items
    .filter(({ kind }: any) => kind !== 'mail')
    .map(({ kind, title, wakes }: any) => `${kind} ${title}${wakes ? '!' : ''}`);

async function startClaimed(more = {}) {
  const team = await startTeam();
  const slug = await tell(team.alice, '@backlog', 'Migrate', more);
  await act(team.bob, slug, 'claim');
  return { ...team, slug };
}

describe('work that waits for a person', () => {
  it('is kept by its holder, and listed for the person, if it is blocked on `human`', async () => {
    const { hub, ash, bob, slug } = await startClaimed();
    await update(bob, slug, BLOCKED);
    await hub.advance(DAY_MS);
    expect(await needsOf(ash)).toEqual(['blocked Migrate']);
    expect((await exportAll(hub.owner))[`task/${slug}.md`]).toContain('"blockedOnPerson":"ash"');
    expect(await act(ash, slug, 'respond', { outcome: 'Go on' })).toMatchObject({ status: 'active' });
    expect(await answersOf(bob)).toEqual(['answered ash: Go on']);
  });

  it.each([QUESTION, BLOCKED])('returns to its holder when the person leaves: %j', async (asking) => {
    const { hub, ana, maya, receiver } = await startHome();
    const slug = await tell(ana, '@backlog', 'Migrate');
    await act(maya, slug, 'claim');
    await update(maya, slug, { ...asking, human: 'ben' });
    await hub.advance(DAY_MS);
    await ok(hub.owner.patch(`${T}/agents/theo`, { person: 'ana' }));
    await ok(hub.owner.delete(`${T}/agents/ben`));
    await hub.advance(MINUTE_MS);
    expect(await answersOf(maya)).toEqual([expect.stringMatching(/^stranded null: ben has left the team/)]);
    expect(receiver.told()).toContain('maya directive.stranded');
    expect(await show(ana, slug)).toMatchObject({ assignee: 'maya', status: 'active', blocked_on: null });
    await hub.advance(HOUR_MS);
    expect(await show(ana, slug)).toMatchObject({ assignee: '@backlog' });
  });

  it.each([QUESTION, BLOCKED])("leaves the person's list when its holder goes on: %j", async (asking) => {
    const { ash, bob, slug } = await startClaimed();
    await update(bob, slug, asking);
    await update(bob, slug, { status: 'active' });
    expect(await needsOf(ash)).toEqual([]);
  });

  it('wakes the person once for the same question twice', async () => {
    const { hub, ash, bob, slug, receiver } = await startClaimed();
    const versions = [];
    for (const question of ['Drop it?', 'Drop it?', 'Archive it?']) {
      await update(bob, slug, { ...QUESTION, question });
      await hub.advance(MINUTE_MS);
      versions.push((await show(ash, slug)).version);
    }
    expect(versions[1]).toBe(versions[0]);
    expect(receiver.told()).toEqual(['ash directive.new', 'ash directive.new']);
  });

  it('is reported as stalled if it is urgent, and the person only acks the question', async () => {
    const { hub, ash, alice, bob, slug } = await startClaimed({ priority: 'P1' });
    await update(bob, slug, QUESTION);
    await act(ash, slug, 'ack');
    await hub.advance(DAY_MS);
    for (const member of [alice, bob])
      expect(await answersOf(member)).toEqual([expect.stringMatching(/^stalled null: ash acked it/)]);
  });
});

describe('a sender hears', () => {
  it('once that the assignee has left the team', async () => {
    const { hub, alice, bob, carol, slug } = await startClaimed();
    for (let part = 0; part < 27; part++) await tell(alice, 'bob', `Part ${part}`);
    await tell(bob, 'bob', 'Own');
    await tell(alice, 'bob', 'Hidden', { when: '1d' });
    await tell(carol, 'alice', 'Other');
    await ok(hub.owner.delete(`${T}/agents/bob`));
    await hub.advance(HOUR_MS);
    const { items } = (await contextOf(alice)).answers;
    expect(items.map(({ type }: any) => type)).toEqual([...Array(27).fill('stranded'), 'released']);
    expect(items.at(-1).slug).toBe(slug);
    expect(await answersOf(carol)).toEqual([]);
  }, 60_000);

  it('nothing of an assignee whom they removed themselves', async () => {
    const { hub, ash, alice } = await startClaimed();
    await tell(ash, 'carol', 'Mine');
    await tell(alice, 'carol', 'Hers');
    await ok(ash.delete(`${T}/agents/carol`));
    await hub.settle();
    expect(await answersOf(ash)).toEqual([]);
    expect(await answersOf(alice)).toEqual([expect.stringMatching(/carol has left the team/)]);
  });

  it.each([
    [{}, 0],
    [{ fyi: true }, 1],
    [{ when: '1d' }, 1],
  ])('of work that is closed by a reply with %j in %i answers', async (more, count) => {
    const { alice, bob } = await startTeam();
    await tell(bob, 'alice', 'It is fixed', { closes: await tell(alice, 'bob', 'Fix it'), ...more });
    expect(await answersOf(alice)).toHaveLength(count);
  });
});

describe('the list of what needs a member', () => {
  it('has its own broadcast only once no other ack is missing', async () => {
    const { hub, ash, alice, bob, carol } = await startTeam();
    const slug = await tell(alice, '*', 'Freeze');
    for (const member of [ash, bob]) await act(member, slug, 'ack');
    expect([await needsOf(alice), await needsOf(carol)]).toEqual([[], ['directive Freeze!']]);
    await act(carol, slug, 'ack');
    expect(await needsOf(alice)).toEqual(['directive Freeze']);
    await act(alice, slug, 'ack');
    await hub.settle();
    expect(await show(alice, slug)).toMatchObject({ complete: true });
  });

  it('wakes for what it sent once that comes back or becomes ready', async () => {
    const { alice, bob } = await startTeam();
    const first = await tell(alice, 'bob', 'First');
    await tell(alice, 'alice', 'Second', { after: [first], priority: 'P3' });
    await tell(alice, 'alice', 'Note', { priority: 'P1' });
    await update(bob, first, { assignee: 'alice' });
    expect(await needsOf(alice)).toEqual(['directive Note', 'directive First!']);
    await act(alice, first, 'respond', { outcome: 'Done' });
    expect(await needsOf(alice)).toEqual(['directive Note', 'directive Second!']);
  });
});

it('clears every answer with one ack, and returns the latest ten', async () => {
  const { alice, bob, slug } = await startClaimed();
  for (let count = 1; count <= 13; count++) await act(alice, slug, 'notes', { text: `${count}` });
  const { answers, cleared } = await act(bob, slug, 'ack');
  expect([answers, cleared.map(({ text }: any) => text).join()]).toEqual([13, '4,5,6,7,8,9,10,11,12,13']);
  expect(await answersOf(bob)).toEqual([]);
});

describe('an ack that is sent again after it cleared answers', () => {
  it("does not become the sender's ack of the directive", async () => {
    const { hub, alice, bob } = await startTeam();
    const slug = await tell(alice, 'bob', 'Fix it');
    await act(bob, slug, 'respond', { outcome: 'Fixed' });
    expect(await act(alice, slug, 'ack')).not.toHaveProperty('not_acked');
    await hub.settle();
    const before = await show(alice, slug);
    expect(await act(alice, slug, 'ack')).toMatchObject({
      answers: 0,
      not_acked: 'Your answers were already cleared, so nothing was changed.',
    });
    expect(await show(alice, slug)).toEqual(before);
  });

  it('tells a person how to ack what is blocked on them', async () => {
    const { hub, ash, bob } = await startTeam();
    const slug = await tell(ash, 'bob', 'Fix it');
    for (const change of [{ status: 'active' }, BLOCKED])
      await ok(bob.patch(`${T}/directives/${slug}`, change));
    await act(bob, slug, 'respond', { outcome: 'I need the password' });
    await act(ash, slug, 'ack');
    expect((await act(ash, slug, 'ack')).not_acked).toContain('ack again in 10 minutes');
    expect(await needsOf(ash)).toEqual(['blocked Fix it']);
    await hub.advance(10 * MINUTE_MS);
    await act(ash, slug, 'ack');
    expect(await needsOf(ash)).toEqual([]);
  });

  it.each(['a look at the inbox', 'ten minutes'])('hides the work only after %s', async (between) => {
    const { hub, alice, bob } = await startTeam();
    const slug = await tell(alice, 'bob', 'Fix it');
    await contextOf(bob);
    await act(alice, slug, 'notes', { text: 'Soon, please' });
    for (const answers of [1, 0])
      expect(await act(bob, slug, 'ack')).toMatchObject({
        answers,
        not_acked: expect.stringContaining('still in your inbox'),
      });
    expect(await needsOf(bob)).toEqual(['directive Fix it!']);
    await (between === 'ten minutes' ? hub.advance(10 * MINUTE_MS) : contextOf(bob));
    await act(bob, slug, 'ack');
    const { acked_by, timeline } = await show(bob, slug);
    expect([acked_by, timeline.filter(({ type }: any) => type === 'read').length]).toEqual([['bob'], 1]);
  });
});

it.each([
  ['claim', {}],
  ['change_directive', { action: 'update', assignee: 'carol' }],
  ['change_directive', { action: 'release' }],
])("takes another's work over MCP only with force: %s %j", async (tool, args) => {
  const { bob, carol, slug } = await startClaimed();
  const asCarol = await mcpOverHttp(carol);
  expect((await asCarol.use(tool, { ...args, slug })).hint).toMatch(/^bob has it.*force: true/);
  expect(await asCarol.use(tool, { ...args, slug, force: true })).not.toHaveProperty('error');
  expect(await answersOf(bob)).toEqual([expect.stringMatching(/^withdrawn carol: /)]);
});

it('settles with a button only what it was shown with: one answer, or the directive', async () => {
  const { alice, bob } = await startTeam();
  const slug = await tell(alice, 'bob', 'Fix it');
  await act(alice, slug, 'notes', { text: 'Seen' });
  const { items } = await ok(bob.get(`${T}/needs`));
  await act(alice, slug, 'notes', { text: 'Unseen' });
  const press = (wanted: string) => {
    const { slug: _slug, ...input } = items.find(({ kind }: any) => kind === wanted).actions[0].input;
    return act(bob, slug, 'ack', input);
  };
  expect([await press('answer'), await press('answer')]).toMatchObject([{ answers: 1 }, { answers: 0 }]);
  expect(await needsOf(bob)).toEqual(['directive Fix it!', 'answer Fix it!']);
  await press('directive');
  expect([await needsOf(bob), await answersOf(bob)]).toEqual([['answer Fix it!'], ['note alice: Unseen']]);
});

it.each(['bob', '*'])('undoes a snooze of a directive to %s without another wake-up', async (assignee) => {
  const { hub, alice, bob, receiver } = await startTeam();
  const slug = await tell(alice, assignee, 'Look');
  await hub.settle();
  await act(bob, slug, 'snooze', { until: '1h' });
  await act(bob, slug, 'unack');
  expect(await needsOf(bob)).toEqual(['directive Look!']);
  await hub.advance(2 * HOUR_MS);
  expect(receiver.told().filter((line) => line.startsWith('bob'))).toEqual(['bob directive.new']);
});

it('wakes nobody for a follow-up that is sent again while the first still waits', async () => {
  const { alice, bob, slug } = await startClaimed();
  const nudge = async () => (await act(alice, slug, 'notes', { text: 'Any news?' })).told;
  expect([await nudge(), await nudge()]).toEqual([['bob'], []]);
  await act(bob, slug, 'ack');
  expect(await nudge()).toEqual(['bob']);
});

it('lets the next member claim waiting work that its holder assigned to the backlog', async () => {
  const { bob, carol, slug } = await startClaimed();
  await update(bob, slug, { status: 'waiting' });
  await update(bob, slug, { assignee: '@backlog' });
  expect((await ok(carol.post(`${T}/claims`))).directive).toMatchObject({ slug });
});

describe('a model', () => {
  it('may ask a named person, with the question as text, and tell a member by its id', async () => {
    const { ana, maya, theo } = await startHome();
    const asMaya = await mcpOverHttp(maya);
    const ask = { action: 'ask', slug: await tell(ana, 'maya', 'Book it') };
    expect((await asMaya.use('change_directive', ask)).hint).toBe('Give the question.');
    expect(await asMaya.use('change_directive', { ...ask, assignee: 'ben', text: 'When?' })).toMatchObject({
      assignee: 'ben',
      question: 'When?',
    });
    expect(await asMaya.use('tell', { title: 'Pack', assignee: theo.id })).toMatchObject({
      assignee: 'theo',
    });
  });

  it('learns, as does the sender, that its response left blocked work open', async () => {
    const { alice, bob, slug } = await startClaimed();
    await update(bob, slug, QUESTION);
    const { hint } = await (await mcpOverHttp(bob)).use('respond', { slug, outcome: 'Done' });
    expect(hint).toContain('status to active');
    expect(await answersOf(alice)).toEqual(['answered bob: Done\nIt is still blocked.']);
  });
});
