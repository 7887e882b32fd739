import { listMembers, type Member } from '../../kernel/identity/member.ts';
import type { Hub } from '../../platform/hub.ts';
import type { Pace } from '../../platform/long-work.ts';
import { scanPages } from '../../platform/rows.ts';
import { together } from '../../platform/together.ts';
import { type Directive, inOrder, isOpen, NEEDS_HUMAN_TAG } from './directive.ts';
import { type Presence, readPresence } from './presence.ts';
import type { MaySee } from './privacy.ts';
import { isWhole, type Outline, openEntries } from './rows.ts';
import { type DirectiveState, readStates } from './state.ts';

const USER_PREFIX = 'user:';

/** What an outline is judged by. */
export interface Roster {
  nowMs: number;
  members: Map<string, Member>;
}

/** What is open in a team and its reader may see, which is what `needs-me`, `briefing`, `digest` and `threads` cost. */
export interface Board extends Roster {
  /** Of everything. */
  outlines: Outline[];
  /** Those that concern the reader, most urgent first. */
  open: DirectiveState[];
  presence: Map<string, Presence>;
}

export interface BoardReading {
  team: string;
  maySee: MaySee;
  /** Only these directives are sure to be read in full. Default: all. */
  concerns?(outline: Outline, roster: Roster): boolean;
}

async function readOpen(
  hub: Hub,
  pace: Pace,
  { team, maySee, concerns = () => true }: BoardReading,
  pendingRoster: Promise<Roster>,
): Promise<Pick<Board, 'outlines' | 'open'>> {
  // An edit between two pages of the query can show a directive under both its keys.
  const outlines = new Map<string, Outline>();
  const open = new Map<string, DirectiveState>();
  for await (const page of scanPages(hub.store, openEntries(team))) {
    const roster = await pendingRoster;
    const wanted = [];
    for (const { value: entry } of page) {
      if (!isWhole(entry) || (maySee(entry) && concerns(entry, roster))) wanted.push(entry);
      else if (maySee(entry)) outlines.set(entry.slug, entry);
    }
    for (const state of await pace.inSteps(wanted, (some) => readStates(hub, team, some, maySee))) {
      if (!isOpen(state.directive)) continue;
      open.set(state.directive.slug, state);
      outlines.set(state.directive.slug, state.directive);
    }
    await pace.pause();
  }
  return {
    outlines: [...outlines.values()],
    open: [...open.values()].sort((a, b) => inOrder(a.directive, b.directive)),
  };
}

/** A board can be large, so its readers take turns. Do not keep it beyond the work that `pace` belongs to. */
export async function readBoard(hub: Hub, pace: Pace, reading: BoardReading): Promise<Board> {
  await pace.pause();
  const pendingRoster = listMembers(hub, reading.team).then((members) => ({
    nowMs: hub.clock.nowMs(),
    members: new Map(members.map((member) => [member.name, member])),
  }));
  const [work, roster, presence] = await together([
    readOpen(hub, pace, reading, pendingRoster),
    pendingRoster,
    readPresence(hub, reading.team),
  ]);
  return { ...roster, ...work, presence };
}

export const blockedOnUser = (name: string): string => USER_PREFIX + name;

export const withoutPrefix = (text: string): string =>
  text.startsWith(USER_PREFIX) ? text.slice(USER_PREFIX.length).trim() : text;

/** Whom the free text of `blocked_on` names: members by their whole names, or else the text as it stands. */
export function blockersOf(
  { blockedOn = '', blockedOnPerson }: Pick<Directive, 'blockedOn' | 'blockedOnPerson'>,
  { members }: Roster,
): string[] {
  if (blockedOnPerson) return [blockedOnPerson];
  if (blockedOn === '') return [];
  if (members.has(blockedOn)) return [blockedOn];
  return blockedOn.split(',').flatMap((part) => {
    const name = withoutPrefix(part.trim());
    if (members.has(name)) return [name];
    const named = name
      .split(/\s+/)
      .flatMap((word) => (members.has(withoutPrefix(word)) ? withoutPrefix(word) : []));
    return named.length > 0 || name === '' ? named : [name];
  });
}

/** The human whom a directive waits on, if it does. Whoever is not one of the team's agents counts as one. */
export function humanAwaited(directive: Outline, roster: Roster, human: string): string | undefined {
  const { blockedOn, tags, status, assignee } = directive;
  const blockers = blockersOf(directive, roster);
  const named = blockedOn?.startsWith(USER_PREFIX)
    ? blockers[0]
    : blockers.find((name) => name === human || roster.members.get(name)?.kind !== 'agent');
  const isImplied = tags.includes(NEEDS_HUMAN_TAG) || (status === 'blocked' && assignee === human);
  return named ?? (isImplied ? human : undefined);
}
