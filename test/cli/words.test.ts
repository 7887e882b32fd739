import type { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { buildProgram } from '../../cli/program.ts';
import { Session } from '../../cli/session.ts';
import { startLocalTestHub } from '../support/hub.ts';
import { runCliWith } from '../support/run-cli.ts';

const commandsUnder = (parent: Command, words: string[] = []): { words: string[]; command: Command }[] =>
  parent.commands.flatMap((command) => [
    { words: [...words, command.name()], command },
    ...commandsUnder(command, [...words, command.name()]),
  ]);
const COMMANDS = commandsUnder(buildProgram(new Session(process)));

describe('no command ignores', () => {
  it('a word too many', async () => {
    const ignoring: string[] = [];
    for (const { words, command } of COMMANDS) {
      // `reconcile` does nothing, whatever follows it, and says so.
      if (words[0] === 'reconcile' || command.registeredArguments.some(({ variadic }) => variadic)) continue;
      const flags = command.options.filter(({ mandatory }) => mandatory).flatMap(({ long }) => [long!, '1']);
      const line = [...words, ...command.registeredArguments.map(() => '1'), ...flags, 'false'];
      const { exitCode, stderr } = await runCliWith(line, { MAILROOM_URL: 'nowhere', MAILROOM_KEY: 'k' });
      if (exitCode !== 2 || !/too many|(unknown|no) command/.test(stderr)) ignoring.push(words.join(' '));
    }
    expect(ignoring).toEqual([]);
  });

  it('a value after a switch, a flag given twice, or a flag in the wrong place', async () => {
    const hub = await startLocalTestHub();
    await hub.team({ agents: ['amy', 'bob'] });
    const cli = (line: string) => hub.cli(line.split(' '));
    for (const [line, advice] of [
      ['check prefer acme --agent bob --attention-waiting false', '--no-NAME'],
      ['check prefer acme --agent bob --attention-waiting --no-attention-waiting', 'twice'],
      ['tell acme bob Look --from amy -p P0 -p P3', 'twice'],
      ['send acme bob Hi --from amy --agent bob', 'Give one'],
      ['check --agent bob list acme', 'has to come after'],
      ['login http://127.0.0.1:1 --url http://127.0.0.1:2', 'once'],
    ])
      expect(await cli(line!), line).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(advice!) });
    expect((await cli('check acme -a bob -a bob --from amy --from bob')).exitCode).not.toBe(2);
  });
});

describe('a slip of the hand', () => {
  it.each([
    ['run acme --once', 'takes only flags'],
    ['needs acme ash', 'takes only a team and flags'],
    ['needs acme --agent Ash Smith', 'in quotes'],
    ['tell acme bob Say hello', 'in quotes'],
    ['runner add acme bob --preset claude --permission-mode acceptEdits', 'after --'],
    ['tell acme bob Review --after=', 'shell variable'],
  ])('in `%s` gets advice that fits', async (line, advice) => {
    const answer = await runCliWith(line.split(' '), { MAILROOM_URL: 'nowhere', MAILROOM_KEY: 'k' });
    expect(answer).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(advice) });
  });
});

describe("with a member's key", () => {
  it('no command has to be told the agent, and each takes -a for it', () => {
    const insisting = COMMANDS.filter(({ command }) =>
      command.options.some(
        ({ long, short, mandatory }) => long === '--agent' && (mandatory || short !== '-a'),
      ),
    );
    expect(insisting.map(({ words }) => words.join(' '))).toEqual([]);
  });

  it('every command that takes only a team works with no --agent', async () => {
    const hub = await startLocalTestHub();
    const { bob } = await hub.team({ people: ['ash'], agents: ['bob'] });
    const asking: string[] = [];
    for (const { words, command } of COMMANDS) {
      const [team, ...others] = command.registeredArguments.filter(({ required }) => required);
      const needsMore = command.options.some(({ mandatory, long }) => mandatory && long !== '--agent');
      if (team?.name() !== 'team' || others.length > 0 || needsMore) continue;
      const briefly = words[0] === 'wait' ? ['--timeout', '1s'] : [];
      const { exitCode, stderr } = await hub.cli([...words, 'acme', ...briefly], { MAILROOM_KEY: bob.key });
      if (exitCode !== 0 && /--agent|agent is required|MAILROOM_AGENT/.test(stderr))
        asking.push(words.join(' '));
    }
    expect(asking).toEqual([]);
  });
});
