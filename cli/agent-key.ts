// The command may have the owner's key or a person's. A program that acts as an agent gets one with the agent's rights.

import type { Acting, Connection } from '../client/call.ts';
import { HubRefusal } from '../client/errors.ts';
import { createClient } from '../client/index.ts';
import { Session } from './session.ts';
import { agentVariable, type Env, savedHub, updateHub } from './settings.ts';

interface AgentKey {
  url: string;
  name: string;
  key: string | undefined;
  /** Whose key had to ask for it, if it is a second key. */
  askedBy?: 'owner' | 'person';
}

async function agentKey(connection: Connection, { team, agent }: Acting): Promise<AgentKey> {
  const { url, key } = connection;
  const client = createClient({ ...connection, retries: 0 });
  const me = await client.call('member.whoami');
  const isOwn = me.role === 'agent' || (me.role === 'person' && (agent ?? me.name) === me.name);
  if (isOwn) return { url, key, name: me.name ?? '' };
  if (!agent)
    throw new HubRefusal(400, 'no acting agent', 'Say which agent: pass --agent, or set MAILROOM_AGENT.');
  const second = await client.call('member.second-key', { name: agent }, { team });
  return { url, ...second, askedBy: me.role === 'owner' ? 'owner' : 'person' };
}

/** The environment of a program that is started for an agent. */
export async function agentEnv(session: Session, { team, agent }: Acting): Promise<Env> {
  const { MAILROOM_OWNER_KEY: _ownerKey, ...env } = session.env;
  const acting = { team, agent: agent ?? agentVariable(env) };
  const { url, key, name } = await agentKey(session.connection(acting), acting);
  return { ...env, MAILROOM_URL: url, MAILROOM_KEY: key, MAILROOM_TEAM: team, MAILROOM_AGENT: name };
}

/** A session whose calls may act as the agent. Those with a person's key may not, so they take its second key. */
export async function sessionActingAs(session: Session, acting: Acting): Promise<Session> {
  const { url, key, askedBy } = await agentKey(session.connection(acting), acting);
  if (askedBy !== 'person') return session;
  const { stdin, stdout, stderr } = session.terminal;
  return new Session({
    stdin,
    stdout,
    stderr,
    env: { ...session.env, MAILROOM_URL: url, MAILROOM_KEY: key },
  });
}

/** Makes this machine's commands for an agent use that agent's rights, where they would have had more. */
export async function saveAgentKey(session: Session, acting: Acting): Promise<void> {
  const { env } = session;
  const connection = session.connection(acting);
  const { url, key, name, askedBy } = await agentKey(connection, acting).catch((error) => {
    const hasEnded = error instanceof HubRefusal && error.status === 401;
    if (!hasEnded || !connection.savedFor) throw error;
    return agentKey(session.connection({ ...acting, except: connection.savedFor }), acting);
  });
  if (!askedBy || !key) return;
  const saved = savedHub(env, url);
  await updateHub(env, { ...saved, agents: { ...saved.agents, [`${acting.team}/${name}`]: key } });
  session.warn(
    env.MAILROOM_KEY
      ? `Saved a key with the rights of ${name}. MAILROOM_KEY would win over it, so keep that from the agent.`
      : `On this machine, commands for ${name} now have its own rights, and no more.`,
    'dim',
  );
}
