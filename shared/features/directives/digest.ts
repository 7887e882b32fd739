import { HOUR_MS } from '../../platform/clock.ts';
import type { Hub } from '../../platform/hub.ts';
import { fitLists, type Omitted } from '../../platform/json-budget.ts';
import type { Pace } from '../../platform/long-work.ts';
import { type Board, type BoardReading, blockersOf, type Roster, readBoard } from './board.ts';
import {
  BACKLOG,
  EVERYONE,
  isBroadcast,
  isDue,
  isUrgent,
  NEEDS_HUMAN_TAG,
  visibleAtMs,
} from './directive.ts';
import { engineTime } from './engine-time.ts';
import { type PresenceState, stateOf } from './presence.ts';
import type { Outline } from './rows.ts';
import type { DirectiveView } from './schema.ts';
import { type DirectiveState, isWaitingFor, viewsOf } from './state.ts';
import { isSoon, UPCOMING_MS } from './text.ts';

const UNTOUCHED_MS = 48 * HOUR_MS;

interface AgentLine extends PresenceState {
  agent: string;
  summary: string;
  workstreams: string[];
  open: Record<string, number>;
}

export interface Digest {
  at: string;
  human: string;
  time_zone: string;
  blocked_on_you: DirectiveView[];
  unacked: DirectiveView[];
  upcoming: DirectiveView[];
  per_agent: AgentLine[];
  stale: DirectiveView[];
  omitted?: Omitted;
}

function agentLines({ outlines, presence, nowMs }: Board): AgentLine[] {
  const counts = new Map([...presence.keys()].map((name): [string, Record<string, number>] => [name, {}]));
  for (const { owner, assignee, status } of outlines) {
    for (const name of new Set([owner, assignee])) {
      if (name === undefined || name === EVERYONE) continue;
      const count = counts.get(name) ?? {};
      count[status] = (count[status] ?? 0) + 1;
      counts.set(name, count);
    }
  }
  return [...counts.keys()].sort().map((agent) => {
    const { summary = '', workstreams = [] } = presence.get(agent) ?? {};
    const { engagement, ...state } = stateOf(presence.get(agent), nowMs);
    const byStatus = Object.fromEntries(Object.entries(counts.get(agent) ?? {}).sort());
    return { agent, ...state, summary, workstreams, engagement, open: byStatus };
  });
}

/** What waits for a person is in that person's own digest instead. */
export function isUnackedByAgent(state: DirectiveState, { members, nowMs }: Board): boolean {
  const { directive } = state;
  const { assignee } = directive;
  if (!isUrgent(directive) || assignee === BACKLOG || members.get(assignee)?.kind === 'person') return false;
  return isBroadcast(directive) ? visibleAtMs(directive) <= nowMs : isWaitingFor(state, assignee, nowMs);
}

/** A question that was put to another of the team's people is not this one's. */
export function waitsOnHuman(directive: Outline, roster: Roster, human: string): boolean {
  const { assignee, tags } = directive;
  if (assignee === human || blockersOf(directive, roster).includes(human)) return true;
  return tags.includes(NEEDS_HUMAN_TAG) && roster.members.get(assignee)?.kind !== 'person';
}

interface DigestReading extends Pick<BoardReading, 'team' | 'maySee'> {
  human: string;
  timeZone: string | undefined;
  maxBytes: number;
}

export async function readDigest(
  hub: Hub,
  pace: Pace,
  { human, timeZone = 'UTC', maxBytes, ...reading }: DigestReading,
): Promise<Digest> {
  const concerns = (outline: Outline, roster: Roster): boolean =>
    waitsOnHuman(outline, roster, human) ||
    isUrgent(outline) ||
    visibleAtMs(outline) > roster.nowMs ||
    outline.status === 'active';
  const board = await readBoard(hub, pace, { ...reading, concerns });
  const { nowMs } = board;
  const due = board.open.filter(({ directive }) => isDue(directive, nowMs));
  const toCome = board.open
    .filter(({ directive }) => visibleAtMs(directive) > nowMs)
    .sort((a, b) => visibleAtMs(a.directive) - visibleAtMs(b.directive));
  const isYours = ({ directive }: DirectiveState): boolean => waitsOnHuman(directive, board, human);
  const lists = {
    blocked_on_you: viewsOf(due.filter(isYours)),
    unacked: viewsOf(due.filter((state) => !isYours(state) && isUnackedByAgent(state, board))),
    upcoming: viewsOf(
      toCome.filter((state) => isYours(state) || visibleAtMs(state.directive) <= nowMs + UPCOMING_MS),
    ),
    per_agent: agentLines(board),
    stale: viewsOf(
      due.filter(
        ({ directive }) => directive.status === 'active' && nowMs - directive.updatedAtMs > UNTOUCHED_MS,
      ),
    ),
  };
  return { at: engineTime(nowMs), human, time_zone: timeZone, ...(await fitLists(pace, maxBytes, lists)) };
}

/** Neither who is present nor what is still far off is a reason to wake anybody. */
export function hasNews(digest: Digest): boolean {
  const { blocked_on_you, unacked, upcoming, stale } = digest;
  return [blocked_on_you, unacked, stale, upcoming.filter((item) => isSoon(item, digest))].some(
    (items) => items.length > 0,
  );
}
