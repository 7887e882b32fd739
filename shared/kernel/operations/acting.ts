import type { Hub } from '../../platform/hub.ts';
import { badRequest, forbidden, Refusal } from '../../platform/refusal.ts';
import { readValues } from '../../platform/rows.ts';
import type { Identity } from '../identity/keys.ts';
import { type Member, membersByName, personOf, requireMember, unknownMember } from '../identity/member.ts';
import { readRecent } from '../identity/recent.ts';
import { suggestion } from '../identity/suggestion.ts';
import { teamKey, teams } from '../identity/team.ts';
import type { Call, Scope, TeamCall } from './operation.ts';

/** The team and the member that a request names, beside its key. */
export interface Named {
  team?: string;
  agent?: string;
}

type Acting = Pick<Call, 'team' | 'member' | 'keyMaker'>;

async function unknownTeam(hub: Hub, name: string): Promise<Refusal> {
  const names = (await readValues(hub.store, teams)).map((team) => team.name);
  const advice = suggestion(name, names) ?? 'Make it with `mailroom team create`.';
  return new Refusal(404, 'unknown team', `There is no team ${JSON.stringify(name)}. ${advice}`);
}

async function actingAsOwner(hub: Hub, scope: Scope, named: Named): Promise<Acting> {
  if (!named.team) {
    if (scope === 'hub') return {};
    throw badRequest('The owner key belongs to no team. Name one with the Mailroom-Team header or ?team=.');
  }
  const [team, member] = await Promise.all([
    readRecent(hub, named.team, teamKey(named.team)),
    named.agent ? readRecent(hub, named.team, membersByName(named.team).at(named.agent)) : undefined,
  ]);
  if (!team) throw await unknownTeam(hub, named.team);
  if (named.agent && !member) throw await unknownMember(hub, team.name, named.agent);
  if (scope === 'member' && !member) throw noActingMember();
  return { team, member };
}

export function noActingMember(): Refusal {
  const hint =
    'Say whom the owner key acts as: set MAILROOM_AGENT, pass --agent or --from, or send the Mailroom-Agent header.';
  return new Refusal(400, 'no acting agent', hint);
}

/** A member's key acts in its own team and as itself. The owner's acts as whomever the request names. */
export async function resolveActing(
  hub: Hub,
  { member, keyMaker }: Identity,
  scope: Scope,
  named: Named,
): Promise<Acting> {
  if (!member) return actingAsOwner(hub, scope, named);
  if (named.team && named.team !== member.team)
    throw forbidden(`This key works in team ${member.team} only.`);
  if (named.agent && named.agent !== member.name) throw forbidden(`This key acts as ${member.name} only.`);
  return { team: await readRecent(hub, member.team, teamKey(member.team)), member, keyMaker };
}

/** Whether the caller speaks for `member`: the owner for all, a person for their agents, anyone for itself. */
export async function speaksFor(call: Call, member: Member): Promise<boolean> {
  if (call.role === 'owner' || call.member?.id === member.id) return true;
  return call.role === 'person' && (await personOf(call.tx, member))?.id === call.member?.id;
}

/** The named member, or by default the acting one, read afresh, provided that the caller speaks for it. */
export async function requireOwnMember(
  call: TeamCall,
  name: string | undefined = call.member?.name,
): Promise<Member> {
  if (name === undefined) throw noActingMember();
  const member = await requireMember(call.tx, call.team.name, name);
  if (!(await speaksFor(call, member)))
    throw forbidden(`Only ${member.name}, its person or the owner may do this.`);
  return member;
}
