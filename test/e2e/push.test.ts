import { describe, expect, it } from 'vitest';
import { createClient } from '../../client/index.ts';
import { MINUTE_MS } from '../../shared/platform/clock.ts';
import { T } from '../support/api-client.ts';
import { ok, startHub } from '../support/hub.ts';
import { socketAt, socketOf } from '../support/socket.ts';

async function start() {
  const hub = await startHub();
  const team = await hub.team({ people: ['ash', 'kim'], agents: ['amy', 'bob'] });
  await hub.settle();
  const mailTo = (name: string) =>
    ok(team.amy.post('/v1/messages', { to_name: name, kind: 'notice', body: 'Private words' }));
  return { hub, ...team, mailTo };
}

describe('push', () => {
  it('tells each socket of the recipient to look, says nothing more, and tells no other member', async () => {
    const { hub, amy, bob, mailTo } = await start();
    const [first, second, senders] = [await socketOf(bob), await socketOf(bob), await socketOf(amy)];
    await mailTo('bob');
    await hub.settle();
    expect([await first.heard(), await second.heard(), await senders.heard()]).toEqual([
      ['look'],
      ['look'],
      [],
    ]);
  });

  it('tells a runner of its queue, and not of mail that has yet to be reported', async () => {
    const { hub, bob, mailTo } = await start();
    await ok(bob.put(`${T}/watch`, {}));
    const [runners, members] = [await socketOf(bob, 'runner'), await socketOf(bob)];
    await mailTo('bob');
    await hub.settle();
    expect([await runners.heard(), await members.heard()]).toEqual([['look'], ['look', 'look']]);
  });

  it("tells a person of the team's changes, by a request or by a timer, and not of reads or of another team", async () => {
    const { hub, ash, amy, bob } = await start();
    expect((await bob.get(`${T}/push?of=team`)).status).toBe(403);
    const page = await socketOf(ash, 'team');
    await ok(ash.get(`${T}/directives`));
    await hub.team({ name: 'other', agents: ['eve'] });
    await hub.settle();
    expect(await page.heard()).toEqual([]);

    const client = createClient({ url: hub.url, key: amy.key });
    await client.call('directive.tell', { title: 'Look', assignee: 'bob' });
    expect(await page.heard()).toContain('look');
    await client.call('directive.tell', { title: 'Call', assignee: 'ash', when: '5m' });
    await hub.settle();
    await page.heard();
    await hub.advance(5 * MINUTE_MS);
    expect(await page.heard()).toContain('look');
  });

  it('closes the sockets of a rotated key and of a removed member, and no others', async () => {
    const { hub, ash, kim, amy, bob, mailTo } = await start();
    const [ofAmy, ofBob, ofKim] = [await socketOf(amy), await socketOf(bob), await socketOf(kim, 'team')];
    await ok(ash.post(`${T}/agents/bob/rotate`));
    await ok(hub.owner.delete(`${T}/agents/kim`));
    await hub.settle();
    await Promise.all([ofBob.closed, ofKim.closed]);
    await mailTo('bob');
    expect(ofAmy.socket.readyState).toBe(ofAmy.socket.OPEN);
  });

  it('refuses a ticket that is missing, altered, stale, or of a key that was rotated since', async () => {
    const { hub, ash, amy, bob } = await start();
    const [{ url }, { url: ofBob }] = [await ok(amy.get(`${T}/push`)), await ok(bob.get(`${T}/push`))];
    await ok(ash.post(`${T}/agents/bob/rotate`));
    for (const wrong of [url.split('?')[0], url.replace('ticket=', 'ticket=AAAA'), ofBob])
      await expect(socketAt(wrong)).rejects.toThrow('401');
    await socketAt(url);
    await hub.advance(2 * MINUTE_MS);
    await expect(socketAt(url)).rejects.toThrow('401');
  });

  it("yields the client's loop at once and at each arrival, outlasts a restart, and ends with the key", async () => {
    const { hub, ash, bob, mailTo } = await start();
    const loop = createClient({ url: hub.url, key: bob.key }).listen()[Symbol.asyncIterator]();
    expect(await loop.next()).toEqual({ done: false, value: undefined });
    await Promise.all([loop.next(), mailTo('bob')]);
    await hub.restart();
    await Promise.all([loop.next(), mailTo('bob')]);
    await ok(ash.post(`${T}/agents/bob/rotate`));
    await hub.settle();
    const toItsEnd = async () => {
      while (!(await loop.next()).done);
    };
    await expect(toItsEnd()).rejects.toMatchObject({ status: 401 });
  });
});
