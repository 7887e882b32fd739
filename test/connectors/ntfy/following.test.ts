import { describe, expect, it, vi } from 'vitest';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../shared/platform/clock.ts';
import { startWithPhone } from '../../e2e/phone-buttons.ts';
import { listen, setTargets } from '../../features/notify/support.ts';
import { T } from '../../support/api-client.ts';
import { ok, startHub } from '../../support/hub.ts';
import { phoneOn, startNtfyStandIn, TOPIC } from '../../support/phone.ts';
import { socketOf } from '../../support/socket.ts';

async function start() {
  const ntfy = await startNtfyStandIn();
  const readings = () => ntfy.requests.filter((request) => /^GET .*-reply-/.test(request)).length;
  return { ntfy, readings, ...(await startWithPhone(ntfy.url)) };
}

describe('the reply topic', () => {
  it('is read only while a button is open, and then twice a minute however many are', async () => {
    const { hub, ash, readings, tell } = await start();
    await hub.advance(HOUR_MS);
    expect(readings()).toBe(0);
    const slugs = [];
    for (const title of ['One', 'Two', 'Three']) {
      slugs.push((await tell({ title })).slug);
      await hub.advance(3 * SECOND_MS);
    }
    await hub.advance(10 * MINUTE_MS);
    const early = readings();
    await hub.advance(10 * MINUTE_MS);
    expect(readings() - early).toBe(20);
    for (const slug of slugs) await ok(ash.post(`${T}/directives/${slug}/ack`));
    await hub.advance(MINUTE_MS);
    const all = readings();
    await hub.advance(HOUR_MS);
    expect(readings()).toBe(all);
  });

  it("leaves room in ntfy's allowance when five people get a task every minute", async () => {
    const [hub, ntfy] = [await startHub(), await startNtfyStandIn()];
    const people = ['p1', 'p2', 'p3', 'p4', 'p5'];
    const members = await hub.team({ people, agents: ['bob'] });
    for (const name of people)
      await setTargets(members[name]!, { type: 'ntfy', url: `${ntfy.url}/${TOPIC}${name}`, buttons: true });
    for (let minute = 1; minute <= 15; minute++) {
      for (const assignee of people)
        await ok(members.bob!.post(`${T}/directives`, { title: `Task ${minute}`, assignee }));
      await hub.advance(MINUTE_MS);
      expect(ntfy.requests.length).toBeLessThan(60 + 12 * minute);
    }
  });

  it("ignores strangers' text", async () => {
    const { hub, phone, tell } = await start();
    const { shown, read } = await tell();
    for (const body of ['', '{"event":', `${shown.actions![0]!.body}x`])
      await fetch(shown.actions![0]!.url, { method: 'POST', body });
    await hub.advance(2 * SECOND_MS);
    expect((await read()).status).toBe('proposed');
    await phone.tap(shown, 'Done');
    await hub.advance(2 * SECOND_MS);
    expect((await read()).status).toBe('done');
  });

  it('is a problem while it cannot be read, and its taps and clearings are not lost', async () => {
    const { ntfy, hub, ash, phone, tell } = await start();
    const [first, second] = [await tell(), await tell({ title: 'Pay' })];
    await phone.tap(first.shown, 'Done');
    await ok(ash.post(`${T}/directives/${second.slug}/ack`));
    ntfy.status = 429;
    await hub.advance(MINUTE_MS);
    expect((await ok(ash.get(`${T}/problems`))).items).toMatchObject([
      { text: expect.stringMatching(/^Taps .* HTTP 429/) },
    ]);
    ntfy.status = 200;
    await hub.advance(MINUTE_MS);
    expect([
      (await first.read()).status,
      await phone.showing(),
      (await ok(ash.get(`${T}/problems`))).items,
    ]).toEqual(['done', [], []]);
  });
});

describe('a subscription to the reply topic', () => {
  const subscribed = (ntfy: { subscriptions: Map<unknown, string> }, count: number) =>
    vi.waitFor(() => expect(ntfy.subscriptions.size).toBe(count), 5000);

  it('takes a tap while no time passes, once, and is made again after it breaks', async () => {
    const { ntfy, hub, phone, tell } = await start();
    ntfy.isLive = true;
    for (const title of ['One', 'Two']) {
      const { shown, read } = await tell({ title });
      await hub.advance(2 * MINUTE_MS);
      await subscribed(ntfy, 1);
      await fetch(shown.actions![0]!.url, { method: 'POST', body: 'No token' });
      for (const label of ['Done', 'Snooze']) await phone.tap(shown, label);
      await vi.waitFor(async () => expect(await phone.showing()).toEqual([]), 5000);
      expect(await read()).toMatchObject({ status: 'done', snoozed_until: null });
      for (const subscription of ntfy.subscriptions.keys()) subscription.destroy();
      await subscribed(ntfy, 0);
    }
  });

  it('tells an open console of the tap', async () => {
    const { ntfy, hub, ash, phone, tell } = await start();
    ntfy.isLive = true;
    const { shown } = await tell({ title: 'One' });
    await hub.advance(2 * MINUTE_MS);
    await subscribed(ntfy, 1);
    const { heard } = await socketOf(ash, 'team');
    await phone.tap(shown, 'Done');
    await vi.waitFor(async () => expect(await heard()).toContain('look'), 5000);
  });

  it("leaves most of an address's connections free, and polls for the phones beyond", async () => {
    const [hub, ntfy] = [await startHub(), await startNtfyStandIn()];
    const people = Array.from({ length: 12 }, (_, index) => `p${index}`);
    const members = await hub.team({ people, agents: ['bob'] });
    for (const name of people) {
      await setTargets(members[name]!, { type: 'ntfy', url: `${ntfy.url}/${TOPIC}${name}`, buttons: true });
      await ok(members.bob!.post(`${T}/directives`, { title: 'Sign', assignee: name }));
    }
    await hub.advance(2 * SECOND_MS);
    await subscribed(ntfy, 10);
    for (const phone of people.map((name) => phoneOn(ntfy.url, TOPIC + name)))
      await phone.tap((await phone.showing())[0], 'Done');
    await hub.advance(5 * MINUTE_MS);
    expect([(await ok(members.bob!.get(`${T}/directives`))).items, ntfy.subscriptions.size]).toEqual([
      [],
      10,
    ]);
  });
});

describe('other buttons', () => {
  it("answer an agent's question about its own work, and take note of the result", async () => {
    const { hub, ash, bob, phone, newest } = await start();
    const heard = await listen(bob);
    const { slug } = await ok(ash.post(`${T}/directives`, { title: 'Book the trip', assignee: 'bob' }));
    const path = `${T}/directives/${slug}`;
    await ok(bob.patch(path, { status: 'active' }));
    await ok(
      bob.patch(path, {
        status: 'blocked',
        on_user: 'ash',
        question: 'Train or plane?',
        options: ['Train', 'Plane'],
      }),
    );
    const question = await newest();
    expect(question).toMatchObject({
      title: 'bob has a question for you · acme',
      message: 'Book the trip\nTrain or plane?\nChoose: Train / Plane',
    });
    await phone.tap(question, 'Train');
    await hub.advance(2 * SECOND_MS);
    expect(heard.events('directive.responded')).toMatchObject([{ data: { response: { outcome: 'Train' } } }]);

    await ok(bob.post(`${path}/respond`, { outcome: 'Booked for Monday' }));
    const answer = await newest();
    expect(answer).toMatchObject({
      title: 'bob answered · acme',
      message: 'Book the trip\nBooked for Monday',
    });
    await phone.tap(answer, 'Got it');
    await hub.advance(2 * SECOND_MS);
    expect([(await ok(ash.get(`${T}/context`))).answers.items, await phone.showing()]).toEqual([[], []]);
  });

  it('clear only the answer that Got it was shown with', async () => {
    const { hub, ash, bob, phone, newest, tell } = await start();
    const { slug } = await tell();
    await ok(bob.post(`${T}/directives/${slug}/notes`, { text: 'Both copies' }));
    const first = await newest();
    await ok(bob.post(`${T}/directives/${slug}/notes`, { text: 'In blue ink' }));
    await phone.tap(first, 'Got it');
    await hub.advance(2 * SECOND_MS);
    expect((await ok(ash.get(`${T}/context`))).answers.items).toMatchObject([{ body: 'In blue ink' }]);
  });

  it("leave the answers to one's own broadcast when it is Done", async () => {
    const { hub, ash, bob, phone, newest } = await start();
    const { slug } = await ok(ash.post(`${T}/directives`, { title: 'Stand-up', assignee: '*', when: '1h' }));
    await hub.advance(HOUR_MS);
    const due = await newest();
    await ok(bob.post(`${T}/directives/${slug}/respond`, { outcome: 'I am blocked' }));
    await phone.tap(due, 'Done');
    await hub.advance(2 * SECOND_MS);
    expect((await ok(ash.get(`${T}/directives/${slug}`))).acked_by).toEqual(['ash', 'bob']);
    expect((await ok(ash.get(`${T}/context`))).answers.items).toContainEqual(
      expect.objectContaining({ body: 'I am blocked' }),
    );
  });

  it('mend a problem', async () => {
    const { hub, ash, bob, phone, newest } = await start();
    const cy = hub.as((await ok(ash.post(`${T}/agents`, { name: 'cy' }))).key);
    const heard = await listen(bob);
    await ok(ash.put(`${T}/notify/budget`, { agent: 'bob', turns: 1 }));
    for (const title of ['Ping', 'Pong']) {
      await ok(cy.post(`${T}/directives`, { title, assignee: 'bob' }));
      await hub.settle();
      await ok(bob.post(`${T}/directives`, { title, assignee: 'cy' }));
    }
    const problem = await newest();
    expect([heard.events().length, problem.message]).toEqual([1, expect.not.stringContaining('mailroom')]);
    await phone.tap(problem, 'Resume wake-ups');
    await hub.advance(2 * SECOND_MS);
    expect([heard.events().length, await phone.showing()]).toEqual([2, []]);
  });
});
