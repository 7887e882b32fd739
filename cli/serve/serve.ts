import { join, resolve } from 'node:path';
import { issueSignInLink } from '../../shared/interfaces/console/sessions.ts';
import { transact } from '../../shared/kernel/transactions/transact.ts';
import { parseAllowedHosts } from '../../shared/platform/address-guard.ts';
import type { Hub } from '../../shared/platform/hub.ts';
import { messageOf } from '../../shared/platform/log.ts';
import { systemRandom } from '../../shared/platform/random.ts';
import { sha256Hex } from '../../shared/platform/secrets.ts';
import { Failure } from '../failure.ts';
import type { Session } from '../session.ts';
import { homeFolder, readSettings, type SavedHub, saveHub } from '../settings.ts';
import { startLocalHub } from './local-hub.ts';
import { checkedPublicUrl } from './public-url.ts';

const MIN_OWNER_KEY_LENGTH = 32;

export interface ServeFlags {
  port: string;
  host: string;
  data?: string;
}

function wholeNumber(name: string, text: string, max: number): number {
  if (!/^\d+$/.test(text.trim()) || Number(text) > max)
    throw new Failure(`${name} must be a whole number from 0 to ${max}, not "${text}".`);
  return Number(text);
}

export function untilSignalled(): Promise<void> {
  return new Promise((stop) => {
    process.once('SIGINT', stop).once('SIGTERM', stop);
  });
}

/** Undefined if the store takes no writes, which must not stop the hub from serving reads. */
async function ownerSignInLink(hub: Hub): Promise<string | undefined> {
  const keyHash = sha256Hex(await hub.secrets.ownerKey());
  return transact(hub, (tx) => issueSignInLink(tx, keyHash)).catch(() => undefined);
}

/** This comes last, since a changed flag makes V8 refuse the compiled code that start-up relies on. */
function keepHeapSmall(): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  // On a machine with much memory, V8 lets garbage grow to four times the live heap.
  setFlagsFromString('--heap-growing-percent=30');
  // After one job that holds many rows, it would take every request's rows for long-lived too.
  setFlagsFromString('--no-allocation-site-pretenuring');
}

export async function serve(session: Session, flags: ServeFlags): Promise<void> {
  const { env } = session;
  const givenKey = env.MAILROOM_OWNER_KEY?.trim();
  const saved = (): SavedHub | undefined => readSettings(env).hubs.find((hub) => hub.isServedHere);
  const ownerKey = givenKey || saved()?.key || `mro_${systemRandom.hex(32)}`;
  if (ownerKey.length < MIN_OWNER_KEY_LENGTH) {
    throw new Failure(`MAILROOM_OWNER_KEY must have at least ${MIN_OWNER_KEY_LENGTH} characters.`);
  }
  const signalled = untilSignalled();
  const dataFolder = resolve(flags.data ?? join(homeFolder(env), 'data'));
  const local = await startLocalHub({
    dataFolder,
    host: flags.host,
    port: wholeNumber('--port', flags.port, 65_535),
    ownerKey,
    publicUrl: env.MAILROOM_PUBLIC_URL ? checkedPublicUrl(env.MAILROOM_PUBLIC_URL) : undefined,
    allowedHosts: parseAllowedHosts(env.MAILROOM_ALLOW_HOSTS ?? ''),
    rateLimitPerMinute: env.MAILROOM_RATE_LIMIT
      ? wholeNumber('MAILROOM_RATE_LIMIT', env.MAILROOM_RATE_LIMIT, 1e9)
      : undefined,
  });
  try {
    const url = local.url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, '//127.0.0.1:');
    try {
      await saveHub(env, { agents: {}, ...saved(), url, key: ownerKey, isServedHere: true });
    } catch (error) {
      // A key that was made here would be lost.
      if (!givenKey) throw error;
      session.warn(`The hub's address was not saved for other commands. ${messageOf(error)}`);
    }
    const link = await ownerSignInLink(local.hub);
    session.print(`Mailroom is listening on ${local.url}`);
    session.print(`Its data is in ${dataFolder}`);
    session.print(
      link
        ? `Open the console, once and within the hour: ${link}`
        : 'The data cannot be written. Is the disk full?',
    );
    keepHeapSmall();
    await signalled;
  } finally {
    await local.stop();
  }
}
