// Finds the work that a person has dropped, by coord-engine's three modes.

import { DAY_MS, HOUR_MS } from '../../platform/clock.ts';
import type { Pace } from '../../platform/long-work.ts';
import { type Board, blockersOf, type Roster } from './board.ts';
import {
  BACKLOG,
  type Directive,
  INTENT_GRACE_MS,
  intentTag,
  intentWindowMs,
  isDue,
  isFollowedUp,
  isIntent,
  NEEDS_HUMAN_TAG,
  sendersOf,
} from './directive.ts';
import { engineTime } from './engine-time.ts';
import type { Outline } from './rows.ts';
import type { DirectiveState } from './state.ts';

export interface Windows {
  silenceDays: number;
  intentGraceHours: number;
}

export const DEFAULT_WINDOWS: Windows = { silenceDays: 3, intentGraceHours: INTENT_GRACE_MS / HOUR_MS };

/** The numbers are coord-engine's, and callers see them. */
export const MODES = { wentSilent: 1, blockedOnThem: 2, neverStarted: 3 } as const;
type Mode = (typeof MODES)[keyof typeof MODES];

export interface Thread {
  mode: Mode;
  id: string;
  title: string;
  age: number;
  window: string | null;
  evidence: string;
}

type Verdict = Pick<Thread, 'mode' | 'window' | 'evidence'> & { sinceMs: number };

export type Dropped = Verdict & { state: DirectiveState };

interface Inquiry extends Windows {
  board: Board;
  principal: string;
}

function neverStarted(intent: Directive, { board, intentGraceHours }: Inquiry): Verdict | undefined {
  const sinceMs = intentWindowMs(intent, intentGraceHours * HOUR_MS);
  if (sinceMs > board.nowMs || isFollowedUp(intent)) return undefined;
  const window = engineTime(sinceMs);
  const which =
    intent.intentByMs === undefined
      ? `window ${window} (capture+${intentGraceHours.toFixed(1)}h)`
      : `declared window ${window}`;
  return { mode: MODES.neverStarted, sinceMs, window, evidence: `intent past ${which}; not followed up` };
}

function blockSignal(directive: Outline, roster: Roster, principal: string): string | undefined {
  const { assignee, owner, tags } = directive;
  if (assignee === principal) return `assignee: ${principal}`;
  if (tags.includes(`blocked-on:${principal}`)) return `tag: blocked-on:${principal}`;
  if (blockersOf(directive, roster).includes(principal)) return `blocked_on: ${principal}`;
  return owner === principal && tags.includes(NEEDS_HUMAN_TAG) ? NEEDS_HUMAN_TAG : undefined;
}

/** The one mode in which a principal could have dropped it, if any. */
export function possibleMode(directive: Outline, roster: Roster, principal: string): Mode | undefined {
  const { assignee, tags } = directive;
  if (assignee === BACKLOG) return undefined;
  if (tags.includes(intentTag(principal)) || (isIntent(directive) && assignee === principal))
    return MODES.neverStarted;
  if (blockSignal(directive, roster, principal)) return MODES.blockedOnThem;
  // Another person's intent is theirs to drop, whoever wrote it down.
  return sendersOf(directive).includes(principal) && !isIntent(directive) ? MODES.wentSilent : undefined;
}

function judge({ directive, acks }: DirectiveState, inquiry: Inquiry): Verdict | undefined {
  const { board, principal, silenceDays } = inquiry;
  const mode = possibleMode(directive, board, principal);
  if (!mode || !isDue(directive, board.nowMs)) return undefined;
  if (mode === MODES.neverStarted) return neverStarted(directive, inquiry);
  const ack = acks.find(({ agent }) => agent === principal);
  const sinceMs = ack?.atMs ?? directive.updatedAtMs;
  const days = (board.nowMs - sinceMs) / DAY_MS;
  const silence = `silent ${days.toFixed(1)}d`;
  if (mode === MODES.blockedOnThem) {
    const signal = blockSignal(directive, board, principal);
    const also = days >= silenceDays ? `; also ${silence} (exceeds ${silenceDays.toFixed(1)}d window)` : '';
    return {
      mode: MODES.blockedOnThem,
      sinceMs,
      window: null,
      evidence: `blocked on ${principal} (${signal})${also}`,
    };
  }
  if (days < silenceDays) return undefined;
  const source = ack ? 'attributed via ack' : `no ${principal}-attributable event — item timestamp fallback`;
  return {
    mode: MODES.wentSilent,
    sinceMs,
    window: engineTime(sinceMs + silenceDays * DAY_MS),
    evidence: `${silence} since ${engineTime(sinceMs)}; ${source}`,
  };
}

/** The work that a principal has dropped, by mode and then oldest first. */
export async function droppedBy(pace: Pace, inquiry: Inquiry): Promise<Dropped[]> {
  const dropped = await pace.inSteps(inquiry.board.open, (some) =>
    some.flatMap((state) => {
      const verdict = judge(state, inquiry);
      return verdict ? [{ state, ...verdict }] : [];
    }),
  );
  return dropped.sort((a, b) => a.mode - b.mode || a.sinceMs - b.sinceMs);
}

export const threadOf = ({ mode, state, sinceMs, window, evidence }: Dropped, nowMs: number): Thread => ({
  mode,
  id: state.directive.slug,
  title: state.directive.title,
  age: Number(((nowMs - sinceMs) / DAY_MS).toFixed(2)),
  window,
  evidence,
});
