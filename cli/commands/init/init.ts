// From an empty hub to a team, a person, a first agent and a tested phone. A second run adds only what is missing.

import { clientSettings } from '../../../shared/interfaces/mcp/client-settings.ts';
import { messageOf } from '../../../shared/platform/log.ts';
import { Failure } from '../../failure.ts';
import type { Session } from '../../session.ts';
import { shellWord } from '../../terminal.ts';
import { machineTimeZone } from '../../time-zone.ts';
import { type Dialogue, dialogueOf } from './dialogue.ts';
import { type PhoneResult, setUpPhone } from './phone.ts';

interface Flags {
  team?: string;
  person?: string;
  agent?: string;
  ntfy?: string;
  token?: string;
  timeZone?: string;
  yes?: boolean;
  json?: boolean;
}

/** It has a key only if this run added it. */
interface Added {
  name: string;
  key?: string;
}

/** A slip of the shift key must not make a second one. */
const findNamed = <T extends { name: string }>(all: T[], typed: string): T | undefined =>
  all.find(({ name }) => name === typed) ??
  all.find(({ name }) => name.toLowerCase() === typed.toLowerCase());

async function setUpTeam(session: Session, dialogue: Dialogue, flags: Flags): Promise<string> {
  const { items: teams } = await session.call('team.list', {});
  return dialogue.choose(flags.team, 'What is the team called?', teams[0]?.name ?? 'home', async (name) => {
    const there = findNamed(teams, name);
    if (there) {
      const zone = there.time_zone ?? 'UTC';
      dialogue.say(`Team ${there.name} is there already, in time zone ${zone}.`);
      if (flags.timeZone && flags.timeZone !== zone)
        dialogue.say(
          `To change that: mailroom team set ${there.name} --time-zone ${shellWord(flags.timeZone)}`,
          'yellow',
        );
      return there.name;
    }
    const timeZone = flags.timeZone ?? machineTimeZone();
    const team = await session.call('team.create', { name, time_zone: timeZone });
    dialogue.say(`Created team ${team.name}, in time zone ${team.time_zone ?? 'UTC'}.`);
    return team.name;
  });
}

async function setUpMembers(session: Session, dialogue: Dialogue, team: string, flags: Flags) {
  const { items: members } = await session.call('member.list', {}, { team });

  async function add(kind: 'person' | 'agent', name: string, person?: string): Promise<Added> {
    const there = findNamed(members, name);
    if (there && there.kind !== kind)
      throw new Failure(
        `${name} is ${kind === 'agent' ? 'a person' : 'an agent'} in ${team}. Choose another name.`,
      );
    if (there) {
      dialogue.say(
        `${there.name} is there already. If the key is lost: mailroom agent rotate ${team} ${shellWord(there.name)}`,
      );
      return { name: there.name };
    }
    const { name: added, key } = await session.call('member.add', { name, kind, person }, { team });
    dialogue.say(`Added ${kind} ${added}. Its key, shown this once:\n${key}`);
    return { name: added, key };
  }

  // On a second person's machine, the team's first person is somebody else.
  const me = await session.call('member.whoami', {}, { team });
  const people = members.filter(({ kind }) => kind === 'person');
  const known = people.find(({ id }) => id === me.id) ?? people[0];
  const you = known?.name ?? (session.env.USER || session.env.USERNAME || 'me');
  const person = await dialogue.choose(flags.person, 'What is your name?', you, (name) =>
    add('person', name),
  );
  const question = 'What is your first agent called?';
  const agents = members.filter(({ kind }) => kind === 'agent');
  const yours = agents.find((member) => member.person === person.name) ?? agents[0];
  const agent = await dialogue.choose(flags.agent, question, yours?.name ?? 'assistant', (name) =>
    add('agent', name, person.name),
  );
  return { person, agent };
}

async function run(session: Session, dialogue: Dialogue, flags: Flags): Promise<void> {
  const team = await setUpTeam(session, dialogue, flags);
  const { person, agent } = await setUpMembers(session, dialogue, team, flags);
  if (agent.key)
    dialogue.say(
      `\nA runner, as below, needs none of this. To act as ${agent.name} in a program that you start yourself:\n\n${clientSettings(session.connection({ team }).url, agent.key)}\n`,
    );
  const [you, it] = [shellWord(person.name), shellWord(agent.name)];
  // The keys are shown only once, so a mistake here must not end the command.
  const phone = await setUpPhone(session, dialogue, { ...flags, team, person: person.name }).catch(
    (error): PhoneResult => {
      dialogue.say(
        `${messageOf(error)}\nNo phone was set up. To try again: mailroom init ${team} --person ${you}`,
        'red',
      );
      return { ok: false, errors: [messageOf(error)] };
    },
  );
  if (phone?.ok === false) session.exitCode = 1;
  if (flags.json) return session.printJson({ team, person, agent, phone });
  session.print(
    [
      '\nWhat to try next:',
      ...(phone?.ok ? [`  mailroom tell ${team} ${you} "Try the buttons" --from ${it}`] : []),
      `  mailroom runner add ${team} ${it} --preset claude    # or codex, or gemini`,
      `  mailroom tell ${team} ${it} "Say hello" --from ${you}`,
      '  mailroom run --once',
      `  mailroom needs ${team} --agent ${you}`,
      '  mailroom console',
    ].join('\n'),
  );
}

export async function init(session: Session, flags: Flags): Promise<void> {
  const dialogue = dialogueOf(session, flags);
  await run(session, dialogue, flags).finally(dialogue.close);
}
