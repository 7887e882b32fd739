import type { Hub } from '../../platform/hub.ts';
import { Refusal } from '../../platform/refusal.ts';
import { type Rows, readValues, rows } from '../../platform/rows.ts';
import type { Key } from '../../platform/store.ts';
import type { Transaction } from '../transactions/transaction.ts';
import { forgetRecent, readRecent } from './recent.ts';
import { suggestion } from './suggestion.ts';
import { type Team, teamKey } from './team.ts';

export const MEMBER_ID = /^[\da-f]{32}$/;

export interface Member {
  team: string;
  /** 32 hex digits, never reused. A name can be, after a removal. */
  id: string;
  name: string;
  kind: 'agent' | 'person';
  /** Below 4096, and no other member of the team has it. It keeps message ids apart. */
  slot: number;
  joinedAtMs: number;
  keyHash: string;
  /** When its key was last replaced. */
  rotatedAtMs?: number;
  /** Whom an agent works for. Read it with `personIdOf`. */
  personId?: string;
  /** When an agent last passed from one person to another. What it had until then is closed to the new one. */
  assignedAtMs?: number;
  /** Set by the first rotation after that: the new key reads only what came later. */
  keyReadsAfterMs?: number;
  /** After a clock was set back, the new person's time begins with this period, although it is earlier than those. */
  openPeriod?: { fromMs: number; toMs: number };
  /** Another person added the agent or handed it over, and its own person has yet to confirm it. */
  isUnconfirmed?: boolean;
  /** Whether it has somewhere to be notified. If not, a change for it needs no wake-up job. */
  isNotifiable?: boolean;
  /** Whether its only target is a runner. Nothing is then posted, so a wake-up needs no job of its own. */
  isOnlyQueued?: boolean;
  /** Since when a check has covered it. If never, an arrival needs no job. */
  checkedSinceMs?: number;
  /** Whether another agent has ever woken it. If not, what it sends cannot be a turn in a loop. */
  takesTurns?: boolean;
  /** Whether it has ever claimed work. If so, its signs of life are kept exactly, since they renew its claims. */
  hasClaimed?: boolean;
}

/** Each member is stored twice, so that either its name or its id finds it in one read. */
export const membersByName = (team: string): Rows<Member> => rows('roster', 'member', team);
export const membersById = (team: string): Rows<Member> => rows('roster', 'member-id', team);

/** Keyboards differ in how they spell an accent, so the other spelling is tried if the typed one finds nobody. */
async function findNamed(
  team: string,
  name: string,
  read: (key: Key<Member>) => Promise<Member | undefined>,
): Promise<Member | undefined> {
  for (const spelling of new Set([name, name.normalize('NFC'), name.normalize('NFD')])) {
    const member = await read(membersByName(team).at(spelling));
    if (member) return member;
  }
  return undefined;
}

/** These may be 3 s old. */
export const recentMember = (hub: Hub, team: string, id: string): Promise<Member | undefined> =>
  readRecent(hub, team, membersById(team).at(id));
export const recentMemberNamed = (hub: Hub, team: string, name: string): Promise<Member | undefined> =>
  findNamed(team, name, (key) => readRecent(hub, team, key));

/** Read the member through `tx` first, so that a change made meanwhile is not overwritten. */
export function saveMember(tx: Transaction, member: Member): void {
  tx.put(membersByName(member.team).at(member.name), member);
  tx.put(membersById(member.team).at(member.id), member);
  forgetRecent(tx, member.team);
}

/** In joining order. */
export async function listMembers(hub: Hub, team: string): Promise<Member[]> {
  const members = await readValues(hub.store, membersByName(team));
  return members.sort((a, b) => a.joinedAtMs - b.joinedAtMs || a.slot - b.slot);
}

export async function unknownMember(hub: Hub, team: string, name: string, status = 404): Promise<Refusal> {
  const names = (await listMembers(hub, team)).map((member) => member.name);
  const advice = suggestion(name, names) ?? `\`mailroom agent list ${team}\` shows its members.`;
  return new Refusal(
    status,
    'unknown member',
    `Team ${team} has no member ${JSON.stringify(name)}. ${advice}`,
  );
}

/** By name, or failing that by id. */
export async function requireMember(tx: Transaction, team: string, name: string): Promise<Member> {
  const member =
    (await findNamed(team, name, (key) => tx.get(key))) ?? (await tx.get(membersById(team).at(name)));
  if (!member) throw await unknownMember(tx.hub, team, name);
  return member;
}

/** A person is their own. An agent whose person has left is the owner's, and never falls to another person. */
export const personIdOf = ({ id, kind, personId }: Member, team: Team): string | undefined =>
  kind === 'person' ? id : (personId ?? team.firstPersonId);

/** In joining order. */
export async function agentsOf(hub: Hub, team: Team, person: Member): Promise<Member[]> {
  if (person.kind !== 'person') return [];
  const members = await listMembers(hub, team.name);
  return members.filter((member) => member.kind === 'agent' && personIdOf(member, team) === person.id);
}

/** Who gets a member's reports and approvals. Undefined means the hub's owner. */
export async function personOf(tx: Transaction, member: Member): Promise<Member | undefined> {
  if (member.kind === 'person') return member;
  const team = member.personId ? undefined : await tx.get(teamKey(member.team));
  const id = team ? personIdOf(member, team) : member.personId;
  return id ? tx.get(membersById(member.team).at(id)) : undefined;
}
