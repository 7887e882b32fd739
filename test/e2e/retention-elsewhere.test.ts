import { expect, it } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../shared/platform/clock.ts';
import { connectFamily } from '../connectors/fcp/family.ts';
import { addHook } from '../connectors/hooks/sender.ts';
import { T } from '../support/api-client.ts';
import { ok, startHub } from '../support/hub.ts';
import { startReceiver } from '../support/receiver.ts';

it('takes the text of mail out of earlier reports and their notifications, when a short retention is set', async () => {
  const [hub, receiver] = [await startHub(), await startReceiver()];
  const { ash, bob } = await hub.team({ people: ['ash'], agents: ['bob'] });
  await ok(bob.post(`${T}/notify/targets`, { type: 'webhook', url: receiver.url }));
  await ok(bob.put(`${T}/notify/quiet`, { hours: '00:00-23:59', time_zone: 'UTC' }));
  await hub.advance(MINUTE_MS);
  for (const body of ['The safe opens with $& 1234', `The safe ${'is large. '.repeat(4000)}`]) {
    await ok(ash.post('/v1/messages', { to_name: 'bob', kind: 'update', body }));
    await hub.advance(MINUTE_MS);
  }
  const reports = async () => (await ok(bob.get(`${T}/checks/default/reports`))).items;
  await ok(ash.put(`${T}/retention`, { keep: '60d' }));
  await hub.advance(MINUTE_MS);
  expect((await reports()).map(({ text }: any) => text.includes('The safe'))).toEqual([true, true]);

  await ok(ash.put(`${T}/retention`, { keep: '7d' }));
  await hub.advance(DAY_MS);
  const told = [JSON.stringify(await reports()), receiver.requests.map(({ text }) => text).join()];
  for (const text of told) {
    expect(text).toContain('Not quoted');
    expect(text).not.toContain('The safe');
  }
});

it('takes the text of held messages out of earlier approvals and their notifications', async () => {
  const { hub, ash, scout, theo, tellTheo, listen } = await connectFamily(await startHub());
  const [person, agent] = [await listen('ash'), await listen('scout')];
  for (const member of [ash, scout])
    await ok(member.put(`${T}/notify/quiet`, { hours: '00:00-23:59', time_zone: 'UTC' }));
  const hold = async (body: string, fields = {}) =>
    (await tellTheo(body, { user_asked: undefined, ...fields })).approval_id;
  const denied = await hold(`Behind the "piano". $& ${'Look well. '.repeat(500)}`);
  await ok(ash.post(`${T}/approvals/${denied}/deny`));
  const pending = await hold('Under the piano.');
  await hold('A piano fell on Ash.', { health: true });
  const approvals = async () => (await ok(ash.get(`${T}/approvals?all=true`))).items;
  await ok(ash.put(`${T}/retention`, { keep: '1y' }));
  await hub.advance(MINUTE_MS);
  expect((await approvals()).filter(({ details }: any) => details.body.includes('piano'))).toHaveLength(3);

  await ok(ash.put(`${T}/retention`, { keep: '7d' }));
  await hub.advance(DAY_MS);
  const histories = await Promise.all([ash, scout].map((member) => ok(member.get(`${T}/notify/history`))));
  expect(JSON.stringify(histories)).toContain('Send family/Theo this update. ');
  const posts = [person, agent].map(({ requests }) => requests.map(({ text }) => text).join());
  for (const text of [JSON.stringify(await approvals()), ...posts])
    expect(text).toContain('message show acme');
  expect(JSON.stringify([await approvals(), histories, posts])).not.toContain('piano');
  await ok(ash.post(`${T}/approvals/${pending}/approve`));
  await hub.settle();
  expect(theo.inbox).toMatchObject([{ body: 'Under the piano.' }]);
});

it('leaves no text of a held message in the records of the runs that its approval began', async () => {
  const { hub, ash, scout, tellTheo } = await connectFamily(await startHub());
  for (const member of [ash, scout]) await ok(member.put(`${T}/watch`));
  async function recordOfRun(member: typeof ash) {
    await hub.settle();
    await ok(member.post(`${T}/runs`, { holder: 'one', machine: 'here', program: 'command' }));
    return JSON.stringify(await ok(member.get(`${T}/runs`)));
  }
  const { approval_id: id } = await tellTheo('Under the piano.', { user_asked: undefined });
  const asked = await recordOfRun(ash);
  await ok(ash.post(`${T}/approvals/${id}/deny`));
  const denied = await recordOfRun(scout);
  expect(asked).toContain('approval.pending');
  expect(denied).toContain('approval.settled');
  expect(asked + denied).not.toContain('piano');
});

async function startWithPayload() {
  const scene = await addHook(await startHub(), 'token');
  await scene.addRule({ result: 'directive' });
  async function deliver(title: string) {
    await ok(scene.post({ title }));
    const { slug, summary } = (await scene.directives()).find((one) => one.title.includes(title));
    const status = async () => (await scene.hub.as().get(/http\S+$/.exec(summary)![0])).status;
    const finish = () => ok(scene.scout.post(`${T}/directives/${slug}/respond`, { outcome: 'Mended' }));
    return { status, finish };
  }
  return { ...scene, deliver };
}

it("erases a hook directive's payload by the retention, but not while the directive is open", async () => {
  const { hub, ash, deliver } = await startWithPayload();
  const before = await deliver('Disk full');
  await before.finish();
  await ok(ash.put(`${T}/retention`, { keep: '2h' }));
  await hub.advance(MINUTE_MS);
  const after = await deliver('Link down');
  expect([await before.status(), await after.status()]).toEqual([200, 200]);
  await hub.advance(4 * HOUR_MS);
  expect([await before.status(), await after.status()]).toEqual([404, 200]);
  await after.finish();
  await hub.advance(HOUR_MS + MINUTE_MS);
  expect(await after.status()).toBe(404);
});

it("erases a hook directive's payload with its team", async () => {
  const { hub, deliver } = await startWithPayload();
  const { status } = await deliver('Disk full');
  await ok(hub.owner.delete(`${T}?confirm=acme`));
  await hub.advance(MINUTE_MS);
  expect(await status()).toBe(404);
});
