import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { describeButtons, startWithPhone } from '../e2e/phone-buttons.ts';
import { historyOf, setTargets, startTeam } from '../features/notify/support.ts';
import { ApiClient, ok, T } from '../support/api-client.ts';
import { TOPIC } from '../support/phone.ts';
import { startRealNtfy } from '../support/real-ntfy.ts';

async function startNtfy(settings?: (folder: string) => object) {
  const { url } = await startRealNtfy(settings);
  const client = new ApiClient(url);
  return {
    url,
    async messages(topic: string) {
      const { bytes } = await client.get(`/${topic}/json?poll=1`);
      return bytes
        .toString()
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    },
  };
}

const startProtectedNtfy = (token: string, access: object = {}) =>
  startNtfy((folder) => ({
    'auth-file': join(folder, 'auth.db'),
    'auth-default-access': 'read-only',
    'auth-users': [`ash:$2a$10$${'a'.repeat(53)}:admin`],
    'auth-tokens': [`ash:${token}`],
    ...access,
  }));

describe('a real ntfy server', () => {
  it('shows the text, a title in any script, and the priority of a P0', async () => {
    const [ntfy, { hub, send }] = [await startNtfy(), await startTeam()];
    const name = 'Zoë 東京 =?x?=';
    const { key } = await ok(hub.owner.post(`${T}/agents`, { name }));
    await setTargets(Object.assign(hub.as(key), { name }), { type: 'ntfy', url: `${ntfy.url}/alerts` });
    await send(name, { text: 'Café ☕\nSecond line' });
    await send(name, { text: 'Fire', isUrgent: true });
    expect(await ntfy.messages('alerts')).toMatchObject([
      { title: `For ${name} · acme`, message: 'Café ☕\nSecond line', priority: 3 },
      { message: 'Fire', priority: 5 },
    ]);
  });

  it('takes a long report as a message, and not as an attachment', async () => {
    const [ntfy, { bob, send }] = [await startNtfy(), await startTeam()];
    await setTargets(bob, { type: 'ntfy', url: `${ntfy.url}/alerts` });
    await send('bob', { text: '語'.repeat(50_000) });
    const [shown] = await ntfy.messages('alerts');
    expect(shown.message).toMatch(/^語+…\n\(Cut short/);
    expect(shown.attachment).toBeUndefined();
  });

  it('takes a token as the password in its URL, and ends the tries of a wrong one', async () => {
    const token = `tk_${'a'.repeat(29)}`;
    const ntfy = await startProtectedNtfy(token);
    const { bob, send } = await startTeam();
    const withLogin = (login: string, topic: string) => ({
      type: 'ntfy',
      url: `${ntfy.url.replace('//', `//${login}@`)}/${topic}`,
    });
    await setTargets(bob, withLogin('ash:wrong', 'first'), withLogin(`:${token}`, 'second'));
    await send('bob');
    expect(await historyOf(bob)).toMatchObject([
      { next_at: null, attempts: [{ status: 401 }, { status: 200 }] },
    ]);
    expect(await ntfy.messages('second')).toMatchObject([{ message: 'A thing' }]);
  });

  it('refuses a protected topic without its token, and the fallback with the token gets through', async () => {
    const token = `tk_${'a'.repeat(29)}`;
    const ntfy = await startProtectedNtfy(token);
    const { bob, send } = await startTeam();
    await setTargets(
      bob,
      { type: 'ntfy', url: `${ntfy.url}/first` },
      { type: 'ntfy', url: `${ntfy.url}/second`, token, fallback: true },
    );
    await send('bob');
    expect(await historyOf(bob)).toMatchObject([
      { outcome: 'delivered', attempts: [{ status: 403 }, { status: 200 }] },
    ]);
    expect(await ntfy.messages('second')).toMatchObject([{ message: 'A thing' }]);
  });
});

describeButtons(startRealNtfy);

describe('buttons on a protected server', () => {
  const token = `tk_${'a'.repeat(29)}`;

  it('work once anyone may write to the reply topics, and hold no token', async () => {
    const ntfy = await startProtectedNtfy(token, { 'auth-access': ['everyone:*-reply-*:write-only'] });
    const { hub, ash, phone, askApproval } = await startWithPhone(ntfy.url, undefined, {
      buttons: true,
      token,
    });
    const { shown, status } = await askApproval();
    expect(JSON.stringify(shown)).not.toContain(token);
    await phone.tap(shown, 'Approve');
    await hub.advance(2000);
    expect([await status(), await phone.showing()]).toEqual(['approved', []]);
    expect((await ok(ash.post(`${T}/notify/test`))).ok).toBe(true);
  });

  it('are heard with no poll, even if the server has not yet stored the tap', async () => {
    const ntfy = await startProtectedNtfy(token, {
      'auth-access': ['everyone:*-reply-*:write-only'],
      'cache-batch-size': 25,
      'cache-batch-timeout': '1s',
    });
    const { hub, phone, askApproval } = await startWithPhone(ntfy.url, undefined, { buttons: true, token });
    const { status } = await askApproval();
    await hub.advance(2000);
    const shown = await vi.waitUntil(async () => (await phone.showing())[0], 10_000);
    await phone.tap(shown, 'Approve');
    await vi.waitFor(async () => expect(await status()).toBe('approved'), 10_000);
  });

  it.each([
    [TOPIC, /A tap cannot be sent.*403.*ntfy access everyone/],
    ['alerts', /can be read without its token/],
  ])('fail the test on %s, which says why', async (topic, why) => {
    const [ntfy, { ash }] = [await startProtectedNtfy(token), await startTeam()];
    await setTargets(ash, { type: 'ntfy', url: `${ntfy.url}/${topic}`, token, buttons: true });
    expect(await ok(ash.post(`${T}/notify/test`))).toMatchObject({
      ok: false,
      attempts: [{ ok: true }, { error: expect.stringMatching(why) }],
    });
  });
});
