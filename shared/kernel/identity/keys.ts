// Issues keys, and finds whose a presented key is.

import { timingSafeEqual } from 'node:crypto';
import type { Party } from '../../platform/fair-queue.ts';
import { type Hub, perHub } from '../../platform/hub.ts';
import { Refusal } from '../../platform/refusal.ts';
import { readValue, rows } from '../../platform/rows.ts';
import { sha256Hex } from '../../platform/secrets.ts';
import type { Key } from '../../platform/store.ts';
import type { Transaction } from '../transactions/transaction.ts';
import { type Member, membersById, recentMember } from './member.ts';
import { mayHoldKey } from './privacy.ts';
import { readRecent } from './recent.ts';
import { teamKey } from './team.ts';

/** FCP's prefixes, which its agents and secret scanners already know. */
const PREFIXES = { agent: 'fcpa_', person: 'fcph_' } as const;
const MAX_KNOWN_HOLDERS = 20_000;

export type Identity =
  | { role: 'owner'; keyHash: string; member?: undefined; keyMaker?: undefined }
  | { role: Member['kind']; keyHash: string; member: Member; keyMaker?: Member };

export const partyOf = ({ member, keyHash }: Identity): Party => ({ group: member?.team ?? '', id: keyHash });

interface KeyHolder {
  team: string;
  memberId: string;
  /** Set for a second key, which ends with the member's own key, or with the key that made it. */
  secondTo?: { keyHash: string; makerKeyHash: string };
}

export const keyHolderKey = (keyHash: string): Key<KeyHolder> =>
  rows<KeyHolder>('roster', 'key', keyHash).at('holder');

/** Only the hash is stored. The caller saves it on the member. */
export function issueKey(
  tx: Transaction,
  { team, id, kind }: Pick<Member, 'team' | 'id' | 'kind'>,
): { key: string; keyHash: string } {
  const key = PREFIXES[kind] + tx.hub.random.hex(32);
  const keyHash = sha256Hex(key);
  tx.put(keyHolderKey(keyHash), { team, memberId: id });
  return { key, keyHash };
}

const ownerKeyHash = perHub(() => ({ key: '', hash: Buffer.from(sha256Hex('')) }));

const wasOwnerKeyHash = (hub: Hub, keyHash: string): boolean =>
  timingSafeEqual(ownerKeyHash(hub).hash, Buffer.from(keyHash));

async function isOwnerKeyHash(hub: Hub, keyHash: string): Promise<boolean> {
  const known = ownerKeyHash(hub);
  const key = await hub.secrets.ownerKey();
  if (known.key !== key) Object.assign(known, { key, hash: Buffer.from(sha256Hex(key)) });
  return wasOwnerKeyHash(hub, keyHash);
}

const knownHolders = perHub(() => new Map<string, KeyHolder>());

/** A key never changes hands, so this is remembered. Its member's row says whether it still works. */
async function holderOf(hub: Hub, keyHash: string): Promise<KeyHolder | undefined> {
  const known = knownHolders(hub);
  const holder = known.get(keyHash) ?? (await readValue(hub.store, keyHolderKey(keyHash)));
  if (known.size >= MAX_KNOWN_HOLDERS) known.clear();
  if (holder) known.set(keyHash, holder);
  return holder;
}

export async function identityOfKeyHash(hub: Hub, keyHash: string): Promise<Identity | undefined> {
  // Members come first, so that they are served even while the owner key cannot be read.
  const holder = wasOwnerKeyHash(hub, keyHash) ? undefined : await holderOf(hub, keyHash);
  if (!holder) return (await isOwnerKeyHash(hub, keyHash)) ? { role: 'owner', keyHash } : undefined;
  const { team, memberId, secondTo } = holder;
  // Each request asks for the team next, so both come in one round trip.
  const [recent, teamRow] = await Promise.all([
    recentMember(hub, team, memberId),
    readRecent(hub, team, teamKey(team)),
  ]);
  if (!teamRow) return undefined;
  const ownKeyHash = secondTo ? secondTo.keyHash : keyHash;
  // A key that another process has just issued is newer than the cache.
  const member =
    recent && recent.keyHash !== ownKeyHash
      ? await readValue(hub.store, membersById(team).at(memberId))
      : recent;
  if (!member || member.keyHash !== ownKeyHash) return undefined;
  const identity = { role: member.kind, keyHash: member.keyHash, member };
  if (!secondTo) return identity;
  const maker = await identityOfKeyHash(hub, secondTo.makerKeyHash);
  const isAllowed = maker && (!maker.member || mayHoldKey(maker.member, member, teamRow));
  return isAllowed ? { ...identity, keyMaker: maker.member } : undefined;
}

export async function authenticate(hub: Hub, key: string | undefined): Promise<Identity> {
  if (!key) throw new Refusal(401, 'missing key', 'Send your key as "Authorization: Bearer KEY".');
  const identity = await identityOfKeyHash(hub, sha256Hex(key));
  if (identity) return identity;
  const revoked = 'This key is wrong, was rotated, or its member was removed. Ask for a new one.';
  if (key.startsWith(PREFIXES.agent)) throw new Refusal(401, 'unknown agent key', revoked);
  if (key.startsWith(PREFIXES.person)) throw new Refusal(401, 'unknown household key', revoked);
  throw new Refusal(
    401,
    'missing key',
    "That is the wrong key: it is not this hub's owner key, and members' keys start with fcpa_ or fcph_.",
  );
}
