import { fstatSync } from 'node:fs';
import { HubRefusal } from '../../client/errors.ts';
import { createClient, type Operations } from '../../client/index.ts';
import { addCommand, type CommandSet } from '../command-set.ts';
import { Failure, USAGE_EXIT_CODE } from '../failure.ts';
import { send } from '../network.ts';
import type { Session } from '../session.ts';
import {
  hubInUse,
  hubOfVariableKey,
  savedHub,
  saveHub,
  tieVariableKey,
  withoutFinalSlash,
} from '../settings.ts';

const SILENT_INPUT_MS = 1000;

/** What follows the hub's address in one copied from a browser, or from an agent's settings. */
const PAGE_OF_HUB = /(?<!\/)\/(console([/?#].*)?|mcp)$/;

type Identity = Operations['member.whoami']['output'];

interface LoginFlags {
  url?: string;
  key?: string;
  json?: boolean;
}

async function answerTo(session: Session, question: string, flag: string): Promise<string> {
  const answer = await (session.terminal.stdin.isTTY ? session.ask(question) : session.readLine());
  if (!answer) throw new Failure(`Nothing was saved. Give ${flag}.`);
  return answer;
}

/** A shell's pipe is waited for. A program that starts the command may leave a socket open, and never write to it. */
async function pipedKey(session: Session): Promise<string | undefined> {
  const { stdin } = session.terminal;
  if (stdin.isTTY) return undefined;
  const isSocket = stdin.fd !== undefined && fstatSync(stdin.fd).isSocket();
  const giveUp = new AbortController();
  const timer = setTimeout(() => {
    if (isSocket) giveUp.abort();
    else session.warn('Waiting for a key on standard input. To use MAILROOM_KEY, add < /dev/null.', 'dim');
  }, SILENT_INPUT_MS);
  return session.readLine(giveUp.signal).finally(() => clearTimeout(timer));
}

async function keyFor(session: Session, url: string): Promise<string> {
  const { env } = session;
  if (!env.MAILROOM_KEY || (hubOfVariableKey(env) ?? url) !== url)
    return answerTo(session, `Your key for ${url}:`, '--key');
  return (await pipedKey(session)) || env.MAILROOM_KEY;
}

/** The address is first tried whole, since a hub's own path may end in the same way. */
async function identify(url: string, key: string): Promise<{ url: string; me: Identity }> {
  try {
    return { url, me: await createClient({ url, key, transport: send, retries: 0 }).call('member.whoami') };
  } catch (error) {
    if (!(error instanceof HubRefusal && error.status === 404 && PAGE_OF_HUB.test(url))) throw error;
    return identify(url.replace(PAGE_OF_HUB, ''), key);
  }
}

async function login(session: Session, givenUrl: string | undefined, flags: LoginFlags): Promise<void> {
  const { env } = session;
  if (givenUrl && flags.url && givenUrl !== flags.url)
    throw new Failure("Give the hub's address once.", USAGE_EXIT_CODE);
  const typedUrl = withoutFinalSlash(
    givenUrl ?? flags.url ?? hubInUse(env) ?? (await answerTo(session, "The hub's address:", 'the address')),
  );
  const key = (flags.key ?? (await keyFor(session, typedUrl))).trim();
  const { url, me } = await identify(typedUrl, key);
  const isOverruled = env.MAILROOM_KEY && env.MAILROOM_KEY.trim() !== key;
  if (isOverruled) await tieVariableKey(env);
  const saved = savedHub(env, url);
  await saveHub(
    env,
    me.role === 'owner'
      ? { ...saved, key }
      : { ...saved, agents: { ...saved.agents, [`${me.team}/${me.name}`]: key } },
  );
  if (flags.json) session.printJson({ url, ...me });
  else if (me.role === 'owner') session.print(`Logged in to ${url} as its owner.`);
  else
    session.print(
      `Logged in to ${url} as ${me.name} of team ${me.team}. Among several keys, MAILROOM_AGENT chooses.`,
    );
  if (isOverruled)
    session.warn('MAILROOM_KEY is set to another key, which wins until you unset it.', 'yellow');
}

export const loginCommands: CommandSet = {
  register(program, session) {
    addCommand(
      program,
      'login',
      "Save a hub's address and a key. Each member's key is kept apart.",
      'https://mail.example.com',
      'https://mail.example.com < key.txt',
    )
      .argument('[url]', 'The hub (default: the one in use)')
      .option('--url <url>', 'The hub, as a flag')
      .option('--key <key>', 'The key (default: standard input, MAILROOM_KEY, or asked for)')
      .action((url, flags) => login(session, url, flags));
  },
};
