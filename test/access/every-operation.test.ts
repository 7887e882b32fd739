import { join } from 'node:path';
import type { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { buildProgram } from '../../cli/program.ts';
import { Session } from '../../cli/session.ts';
import { manifest } from '../../client/manifest.ts';
import { signIn } from '../interfaces/console/session.ts';
import { ok, T } from '../support/api-client.ts';
import { scratchFolder } from '../support/scratch.ts';
import { COMMANDS_FOR_THIS_MACHINE, handWrittenCommands } from './commands.ts';
import { PRIVATE } from './furnish.ts';
import { type Caller, INTERFACES, type Outcome, runCommand, TOOLS } from './interfaces.ts';
import { CIRCLES, type Sample, samplesOf } from './samples.ts';
import { startScene } from './scene.ts';

const ACCESS_STATUSES = [401, 403, 404];
const ACCESS_PHRASES = /missing key|No key is saved|unknown \w+ key|(key|token) required|forbidden|not found/;

/** Calls operations as each kind of caller in turn, and notes all that is not as its sample says. */
async function startAudit() {
  const scene = await startScene();
  const { hub, scout, ledger, ash, kim, outsider, temp, lee } = scene;
  const clients = {
    owner: hub.owner,
    scout,
    ledger,
    ash,
    kim,
    outsider,
    'removed agent': temp,
    'removed person': lee,
  };
  const home = scratchFolder();
  const callers: Record<string, Caller> = { nobody: { url: hub.url, home } };
  for (const [name, client] of Object.entries(clients)) {
    const isPerson = (await ok(client.get('/v1/me'))).role !== 'agent';
    callers[name] = {
      url: hub.url,
      key: client.key,
      home,
      session: isPerson ? await signIn(client) : undefined,
    };
  }
  for (const name of ['temp', 'lee']) await ok(hub.owner.delete(`${T}/agents/${name}`));
  await hub.advance(0);
  const faults: string[] = [];

  async function audit(
    label: string,
    sample: Sample,
    call: (caller: Caller) => Promise<Outcome>,
    needsSession = false,
  ) {
    const circle: readonly string[] = ['owner', ...CIRCLES[sample.circle]];
    for (const [name, caller] of Object.entries(callers)) {
      hub.outbound.length = 0;
      const { result, commits } = await hub.rehearse(() => call(caller));
      const { isRefused, status, text } = result;
      const note = (fault: string) =>
        faults.push(`${label}, as ${name}: ${fault} (${status} ${text.slice(-300)})`);
      if (circle.includes(name) && (caller.session || !needsSession)) {
        if (isRefused && !(sample.refusedAs && text.includes(sample.refusedAs))) note('refused');
      } else {
        if (!isRefused) note('allowed');
        else if (!(status ? ACCESS_STATUSES.includes(status) : ACCESS_PHRASES.test(text)))
          note('refused for another reason');
        if (commits.length > 0) note('changed something');
        if (hub.outbound.length > 0) note('called out');
      }
      const mayKnow = sample.circle === 'anyone' || ['owner', 'scout', 'ash'].includes(name);
      const typed = JSON.stringify(sample.input).match(new RegExp(`[\\w-]*${PRIVATE}[\\w.]*`, 'g')) ?? [];
      const news = typed.reduce((rest, word) => rest.replaceAll(word, ''), text);
      if (!mayKnow && news.includes(PRIVATE)) note('learnt something private');
    }
  }
  return { scene, audit, faults };
}

const actingFor = ({ circle }: Pick<Sample, 'circle'>) => (circle === 'as scout' ? 'scout' : undefined);

describe('every operation lets in its own circle, and tells and changes nothing for anyone else', {
  timeout: 120_000,
}, () => {
  it.each(Object.entries(INTERFACES))('over %s', async (name, routes) => {
    const { scene, audit, faults } = await startAudit();
    const sampleOf = samplesOf(scene);
    for (const { operation, call } of routes) {
      const sample = sampleOf(operation);
      const request = { input: sample.input, agent: actingFor(sample) };
      await audit(operation, sample, (caller) => call(caller, request), name.includes('console'));
    }
    expect(faults).toEqual([]);
  });

  it('over the commands that are written by hand', async () => {
    const { scene, audit, faults } = await startAudit();
    const commands = handWrittenCommands(scene);
    // A rehearsal commits nothing, so the key that ash's `watch` asks for must exist already.
    await ok(scene.ash.post(`${T}/agents/scout/second-key`));
    const wordsOf = (command: Command, words: string[]): string[] =>
      command.commands.length === 0
        ? [words.join(' ')]
        : command.commands.flatMap((child) => wordsOf(child, [...words, child.name()]));
    const covered = [
      ...Object.keys(commands),
      ...COMMANDS_FOR_THIS_MACHINE,
      ...manifest.map(({ cli }) => cli?.command),
    ];
    expect(
      wordsOf(buildProgram(new Session(process)), []).filter((words) => !covered.includes(words)),
    ).toEqual([]);

    for (const [words, [circle, line, refusedAs]] of Object.entries(commands)) {
      const args = () => `${words} ${line.replace('OUT', () => join(scratchFolder(), 'out'))}`.split(' ');
      await audit(words, { circle, input: { line }, refusedAs }, (caller) =>
        runCommand(caller, args(), actingFor({ circle })),
      );
    }
    expect(faults).toEqual([]);
  });
});

it('knows every tool that MCP offers', async () => {
  const { hub } = await startScene();
  const { result } = await ok(hub.owner.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' }));
  expect(result.tools.map(({ name }: any) => name)).toEqual(TOOLS.map(({ name }) => name));
});
