// Which hub and key a command uses.
import type { Acting, Connection } from '../client/call.ts';
import { Failure } from './failure.ts';
import { send, socketOptions } from './network.ts';
import { agentVariable, type Env, hubInUse, type SavedHub, savedHub } from './settings.ts';

const PERSON_KEY_PREFIX = 'fcph_';

export interface KeyChoice extends Acting {
  /** The agent that the command is about, whose saved key is used if nobody else is acting. */
  about?: string;
  /** Prefers the saved owner key to any agent's. */
  asOwner?: boolean;
  /** The member whose saved key has ended. */
  except?: string;
}

export interface ChosenConnection extends Connection {
  /** The member that the key was saved for. */
  savedFor?: string;
}

function membersOf(hub: SavedHub): { team: string; name: string; key: string }[] {
  return Object.entries(hub.agents).map(([path, key]) => {
    const [team = '', ...name] = path.split('/');
    return { team, name: name.join('/'), key };
  });
}

/** The teams of the members' keys that a command with no team would have to choose among. */
export function savedTeamsOf(env: Env, agent = agentVariable(env)): string[] {
  if (env.MAILROOM_KEY) return [];
  const hub = savedHub(env, hubInUse(env) ?? '');
  const members = membersOf(hub).filter(({ name }) => (agent ? name === agent : !hub.key));
  return [...new Set(members.map(({ team }) => team))];
}

const onlyOf = <T>(items: readonly T[]): T | undefined => (items.length === 1 ? items[0] : undefined);

function savedKeyFor(env: Env, url: string, choice: KeyChoice): Pick<ChosenConnection, 'key' | 'savedFor'> {
  const { team, agent, about, asOwner, except } = choice;
  const saved = savedHub(env, url);
  const members = membersOf(saved)
    .filter((member) => (!team || member.team === team) && member.name !== except)
    .map(({ name, key }) => ({ savedFor: name, key }));
  const named = agent ?? agentVariable(env) ?? about;
  const acting = members.find(({ savedFor }) => savedFor === named);
  if (saved.key && (asOwner || !acting)) return { key: saved.key };
  // A person's key speaks for their agents, but an agent that forgets to name itself must not get it.
  const people = named ? members.filter(({ key }) => key.startsWith(PERSON_KEY_PREFIX)) : [];
  const member = acting ?? onlyOf(members) ?? onlyOf(people);
  if (member) return member;
  throw new Failure(
    members.length > 1
      ? `Say who is acting: set MAILROOM_AGENT to one of ${members.map(({ savedFor }) => savedFor).join(', ')}.`
      : `No key is saved for ${url}${team ? ` and team ${team}` : ''}. Run \`mailroom login\`, or set MAILROOM_KEY.`,
  );
}

/** A saved key goes only to the hub that it was saved for. With both variables set, no file is read. */
export function connectionFor(env: Env, choice: KeyChoice): ChosenConnection {
  const url = hubInUse(env);
  if (!url)
    throw new Failure(
      'No hub is set up. Start one with `mailroom serve`, or join one with `mailroom login`.',
    );
  const key = env.MAILROOM_KEY?.trim();
  return { url, transport: send, socketOptions, ...(key ? { key } : savedKeyFor(env, url, choice)) };
}
