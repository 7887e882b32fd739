import { PassThrough, Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { runCli } from '../../cli/program.ts';
import { T } from '../support/api-client.ts';
import { ok, startHub } from '../support/hub.ts';
import { phoneOn, startNtfyStandIn, TOPIC } from '../support/phone.ts';
import { scratchFolder } from '../support/scratch.ts';

const NAMED = ['init', 'acme', '--person', 'ash', '--agent', 'scout'];

describe('mailroom init', () => {
  it('asks its way from an empty hub to a phone whose buttons work, and a second run adds nothing', async () => {
    const [hub, ntfy] = [await startHub(), await startNtfyStandIn()];
    const first = await hub.cli(
      ['init'],
      { USER: 'ash' },
      ['acme', '', ' scout ', ntfy.url, '', 'no', '', 'y'].join('\r\n'),
    );
    expect(first.exitCode).toBe(0);
    const phone = phoneOn(ntfy.url, /mailroom-[\da-f]{24}/.exec(first.stdout)![0]);
    expect(await phone.showing()).toMatchObject(Array(2).fill({ title: 'Mailroom can reach you · acme' }));
    const scout = hub.as(/fcpa_\w+/.exec(first.stdout)![0]);
    const { slug } = await ok(scout.post(`${T}/directives`, { title: 'Try the buttons', assignee: 'ash' }));
    await hub.settle();
    await phone.tap((await phone.showing()).at(-1), 'Done');
    await hub.advance(2000);
    expect((await ok(scout.get(`${T}/directives/${slug}`))).status).toBe('done');

    const second = await hub.cli(['init', '--ntfy', ntfy.url, '--json']);
    expect(JSON.parse(second.stdout)).toEqual({
      team: 'acme',
      person: { name: 'ash' },
      agent: { name: 'scout' },
      phone: { ok: true, errors: [] },
    });
    expect((await ok(hub.owner.get(`${T}/agents/ash/notify`))).targets).toHaveLength(1);
  });

  it.each([[[]], [['--yes']]])('uses no ntfy server when nobody answers (%s)', async (flags) => {
    const hub = await startHub();
    const { exitCode, stdout } = await hub.cli([...NAMED, ...flags]);
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('No phone is set up')]);
    expect((await ok(hub.owner.get(`${T}/agents/ash/notify`))).targets).toEqual([]);
  });

  it('takes a name in another letter case for the one that is there, and says that it keeps the zone', async () => {
    const hub = await startHub();
    await hub.cli([...NAMED, '--time-zone', 'UTC', '--yes']);
    const { stdout } = await hub.cli([
      'init',
      'Acme',
      '--person',
      'Ash',
      '--time-zone',
      'Asia/Tokyo',
      '--yes',
    ]);
    expect(stdout).toContain(
      'in time zone UTC.\nTo change that: mailroom team set acme --time-zone Asia/Tokyo',
    );
    expect((await ok(hub.owner.get('/v1/teams'))).items).toHaveLength(1);
    expect((await ok(hub.owner.get(`${T}/agents`))).items).toHaveLength(2);
  });

  it("with a second person's key, suggests that person and their own agent", async () => {
    const [hub, ntfy] = [await startHub(), await startNtfyStandIn()];
    await hub.cli([...NAMED, '--yes']);
    const added = await hub.cli(['init', 'acme', '--person', 'kim', '--agent', 'tutor', '--json']);
    const kims = { MAILROOM_KEY: JSON.parse(added.stdout).person.key };
    const { stdout } = await hub.cli(['init', '--ntfy', ntfy.url, '--json'], kims);
    expect(JSON.parse(stdout)).toMatchObject({
      person: { name: 'kim' },
      agent: { name: 'tutor' },
      phone: { ok: true },
    });
  });

  it('asks again at a terminal when a name is refused', async () => {
    const hub = await startHub();
    const stdin = Object.assign(Readable.from(['My Team\nacme\nash\nash\nscout\nnone\n']), { isTTY: true });
    const env = { MAILROOM_HOME: scratchFolder(), MAILROOM_URL: hub.url, MAILROOM_KEY: hub.ownerKey };
    expect(await runCli(['init'], { env, stdin, stdout: new PassThrough(), stderr: new PassThrough() })).toBe(
      0,
    );
    expect((await ok(hub.owner.get(`${T}/agents`))).items).toMatchObject([
      { name: 'ash', kind: 'person' },
      { name: 'scout', kind: 'agent' },
    ]);
  });

  it('says how to get rid of a wrong server', async () => {
    const [hub, wrong, right] = [await startHub(), await startNtfyStandIn(), await startNtfyStandIn()];
    wrong.status = 404;
    const { stdout } = await hub.cli([...NAMED, '--ntfy', wrong.url, '--yes']);
    await hub.cli(/mailroom (notify remove .*)/.exec(stdout)![1]!.split(' '));
    expect((await hub.cli([...NAMED, '--ntfy', right.url, '--yes'])).exitCode).toBe(0);
  });

  it('refuses a server whose address has a slip in it', async () => {
    const hub = await startHub();
    const { stdout, stderr } = await hub.cli([...NAMED, '--ntfy', 'ntfy.example;8080', '--yes']);
    expect(stdout + stderr).toContain('is not the address of an ntfy server');
    expect((await ok(hub.owner.get(`${T}/agents/ash/notify`))).targets).toEqual([]);
  });

  it('still shows the keys when the phone fails, and can be run again', async () => {
    const [hub, ntfy] = [await startHub(), await startNtfyStandIn()];
    const withTopic = (topic: string) => hub.cli([...NAMED, '--ntfy', `${ntfy.url}/${topic}`, '--json']);
    const refused = await withTopic('alerts');
    expect([refused.exitCode, JSON.parse(refused.stdout)]).toMatchObject([
      1,
      {
        agent: { key: expect.stringMatching(/^fcpa_/) },
        phone: { errors: [expect.stringContaining('easy to guess')] },
      },
    ]);
    ntfy.status = 503;
    expect(await withTopic(TOPIC)).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('HTTP 503'),
    });
    ntfy.status = 200;
    expect((await withTopic(TOPIC)).exitCode).toBe(0);
  });
});
