import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { HOUR_MS, MINUTE_MS } from '../../shared/platform/clock.ts';
import { installCommands } from '../support/examples.ts';
import { startHub, type TestHub } from '../support/hub.ts';
import { type NtfyMessage, phoneOn, startNtfyStandIn } from '../support/phone.ts';
import { scratchFolder } from '../support/scratch.ts';

/** Each line must be printed, in this order. An ellipsis stands for any text. */
function patternOf(output: string): RegExp {
  const lines = output
    .trim()
    .replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
    .replaceAll('…', '.*')
    .split('\n');
  return new RegExp(lines.map((line) => `^${line}$`).join('[^]*'), 'm');
}

/** `addresses` puts the test's servers in place of those that the guide names. */
function openGuide(hub: TestHub, name: string, addresses: Record<string, string> = {}) {
  const page = Object.entries(addresses).reduce(
    (text, [named, used]) => text.replaceAll(named, used),
    readFileSync(`docs/guides/${name}.md`, 'utf8'),
  );
  const steps = [...page.matchAll(/^```sh\n([^`]*)```\n(?:\n```output\n([^`]*)```)?/gm)];
  const folder = scratchFolder();
  installCommands(folder);
  const yours = { MAILROOM_HOME: scratchFolder(), MAILROOM_URL: hub.url, MAILROOM_KEY: hub.ownerKey };

  /** Runs the next block of commands on a machine, and checks the output that the guide shows for it. */
  async function next(machine: Record<string, string> = yours, typed = ''): Promise<string> {
    const [, script, output] = steps.shift()!;
    const env = { PATH: `${folder}:${process.env.PATH}`, HOME: folder, ...machine };
    const args = ['-eo', 'pipefail', '-c', `exec 2>&1 <<< '${typed}'\n${script}`];
    const { stdout } = await promisify(execFile)('bash', args, { cwd: folder, env }).catch((error) => {
      throw new Error(`${script}${error.stdout}`);
    });
    if (output) expect.soft(stdout).toMatch(patternOf(output));
    await hub.settle();
    return stdout;
  }
  return { page, steps, next };
}

const screenOf = ({ title, message, actions = [] }: NtfyMessage) =>
  `${title}\n${message}\n${actions.map(({ label }) => `[${label}]`).join(' ')}\n`;

describe('the guides', { timeout: 180_000 }, () => {
  it('on a laptop, a reviewer starts once a builder is done', async () => {
    const guide = openGuide(await startHub(), 'laptop');
    let printed = '';
    while (guide.steps.length > 0) printed = await guide.next();
    expect(printed.match(/^ +> Hello from the stand-in$/gm)).toHaveLength(2);
  });

  it('in a household, the phones show a question, its answer and a reminder', async () => {
    const [hub, ntfy] = [await startHub({ start: '2027-06-01T12:00:00Z' }), await startNtfyStandIn()];
    const guide = openGuide(hub, 'household', { 'https://ntfy.sh': ntfy.url });
    const topics = (await guide.next()).match(/mailroom-[\da-f]{24}$/gm)!;
    const [ash, kim] = [phoneOn(ntfy.url, topics[0]), phoneOn(ntfy.url, topics[1])];
    const latestOn = async (phone: typeof ash) => (await phone.showing()).at(-1)!;

    await guide.next();
    const question = await latestOn(kim);
    await kim.tap(question, 'Curry');
    await hub.advance(MINUTE_MS);
    const answer = await latestOn(ash);
    await ash.tap(answer, 'Got it');
    await guide.next();
    await hub.advance(6 * HOUR_MS);

    const promised = [...guide.page.matchAll(/^```text\n([^`]*)```/gm)].map(([, screen]) => screen);
    expect([question, answer, await latestOn(kim)].map(screenOf)).toEqual(promised);
    expect(guide.steps).toEqual([]);
  });

  it("after a deploy, a colleague's agent answers from her laptop", async () => {
    const hub = await startHub();
    const guide = openGuide(hub, 'aws', { 'https://hub.example.com': hub.url });
    const kims = { MAILROOM_HOME: scratchFolder() };
    const [, kimsKey] = (await guide.next()).match(/^fcph_\w+/gm)!;
    await guide.next(kims, kimsKey);
    await guide.next();
    await guide.next(kims);
    expect(await guide.next()).toContain('> Hello from the stand-in');
    expect(guide.steps).toEqual([]);
  });
});
