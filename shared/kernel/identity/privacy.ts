// Who may see what is a member's own: its mail, reports, notifications, approvals, artifacts and sources.

import { type Member, personIdOf } from './member.ts';
import type { Team } from './team.ts';

/** The part of a call that says who is asking. */
export interface Caller {
  readonly role: 'anyone' | 'agent' | 'person' | 'owner';
  readonly team?: Team;
  readonly member?: Member;
  /** The person who got this key for their agent, if it is such a second key. */
  readonly keyMaker?: Member;
}

const isLater = ({ openPeriod }: Member, boundMs: number | undefined, atMs: number): boolean =>
  boundMs === undefined ||
  atMs > boundMs ||
  (!!openPeriod && openPeriod.fromMs < atMs && atMs < openPeriod.toMs);

/** Whether something that an agent had at `atMs` may be shown or told to the person it works for now. */
export const isSinceAssignment = (member: Member, atMs: number): boolean =>
  isLater(member, member.assignedAtMs, atMs);

/** Whether the member's present key may read it. A key that a new person can get opens no earlier past. */
export const isOpenToKey = (member: Member, atMs: number): boolean =>
  isLater(member, member.keyReadsAfterMs, atMs);

/** Whether the agent was handed over, and its key still opens what it had before. */
export const hasKeyOfFormerPerson = (agent: Member): boolean => agent.keyReadsAfterMs !== agent.assignedAtMs;

export const mayHoldKey = (person: Member, agent: Member, team: Team): boolean =>
  personIdOf(agent, team) === person.id && !hasKeyOfFormerPerson(agent);

/** Whether the caller may see something of `member`'s that dates from `atMs`. */
export function maySee({ role, team, member: caller }: Caller, member: Member, atMs: number): boolean {
  if (role === 'owner') return true;
  if (!team || !caller) return false;
  if (caller.id === member.id) return isOpenToKey(member, atMs);
  return personIdOf(member, team) === caller.id && isSinceAssignment(member, atMs);
}

/**
 * The person whose private reminders this member may see. An agent that somebody else added or handed over
 * has none until its person confirms it, since that somebody may hold its key.
 */
export const trustingPersonId = (member: Member, team: Team): string | undefined =>
  member.isUnconfirmed ? undefined : personIdOf(member, team);
