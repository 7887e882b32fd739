// What a directive is, and the questions that can be asked of one.

import type { Schedule } from '../../kernel/time/schedule.ts';
import { HOUR_MS } from '../../platform/clock.ts';

export const PRIORITIES = ['P0', 'P1', 'P2', 'P3'] as const;
export type Priority = (typeof PRIORITIES)[number];

export const OPEN_STATUSES = ['active', 'waiting', 'blocked', 'proposed'] as const;
export const STATUSES = [...OPEN_STATUSES, 'done', 'abandoned'] as const;
export type Status = (typeof STATUSES)[number];

export const EVERYONE = '*';
export const BACKLOG = '@backlog';
export const HUMAN = 'human';
export const DIRECTIVE_TAG = 'kind:directive';
export const FYI_TAG = 'mode:fyi';
export const NEEDS_HUMAN_TAG = 'needs:human';
/** They are all told in one commit. One more gets a directive of its own. */
export const MAX_SENDERS = 12;
export const INTENT_GRACE_MS = 48 * HOUR_MS;

const NEXT_STATUSES: Record<Status, readonly Status[]> = {
  proposed: ['active', 'waiting', 'done', 'abandoned'],
  active: ['waiting', 'blocked', 'done', 'abandoned'],
  waiting: ['active', 'blocked', 'abandoned'],
  blocked: ['active', 'waiting', 'abandoned'],
  done: [],
  abandoned: [],
};

export interface Ack {
  agent: string;
  atMs: number;
}

/** The next wake-up of a directive's recipients. */
export interface Wake {
  atMs: number;
  type: 'directive.new' | 'directive.due';
  /** How many went before it. After the first they are re-notifications. */
  earlier: number;
  /** The member whose own action caused it, and who is not woken by it. */
  spares?: string;
  /** If so, it counts towards the recipient's wake budget. */
  isFromAgent?: boolean;
}

/** The ids of the people who, with their agents, alone see a directive. Null opens it to the team. */
export type PrivateTo = string[] | null;

export const LOCAL_TIMES = ['notBeforeMs', 'dueAtMs', 'intentByMs'] as const;

export interface Directive {
  team: string;
  slug: string;
  /** More of the hash that the slug ends in, to tell a repeat from a collision. An import has none. */
  fingerprint?: string;
  title: string;
  summary: string;
  next?: string;
  status: Status;
  priority: Priority;
  /** The sender's name. */
  owner?: string;
  /** Those who sent the same words while it was open. They hear of it as its sender does. */
  alsoFrom?: string[];
  privateTo: PrivateTo;
  /** A member's name, `EVERYONE` or `BACKLOG`. */
  assignee: string;
  tags: string[];
  createdAtMs: number;
  updatedAtMs: number;
  notBeforeMs?: number;
  /** The WHEN that it was set with, by which a repeat is known. */
  typedWhen?: { text: string; atMs: number };
  /** The zone in which each time without an offset was read. Such a time follows the team's zone. */
  readInZone?: Partial<Record<(typeof LOCAL_TIMES)[number], string>>;
  snoozedUntilMs?: number;
  intentByMs?: number;
  dueAtMs?: number;
  blockedOn?: string;
  unlock?: string;
  /** Who blocked it on a question to a person, and gets it back with the answer. */
  askedBy?: string;
  /** The person whom `blockedOn` names, while the work stays with its assignee. */
  blockedOnPerson?: string;
  question?: string;
  /** Answers to offer. Any other is taken too. */
  options?: string[];
  /** The latest follow-ups. The timeline has them all. */
  notes?: { agent?: string; text: string }[];
  /** Its assignee took it for itself, and so holds it even before it has begun. */
  isTaken?: true;
  /** It is in the inbox by its assignee's own act, and so is no reason to wake them. The first release did not say. */
  isSelfAssigned?: boolean;
  /** `endsAtMs` is when to look for a later sign of its holder. */
  claim?: { forMs: number; endsAtMs: number };
  /** Those whose response closes nothing, since it has passed out of their hands. */
  formerHolders?: string[];
  /** Since when it has shown no progress. Only at the stage `working` is its assignee woken for that. */
  silence?: { sinceMs: number; alarmMs: number; stage: 'working' | 'acked' | 'woken' };
  /** The slugs that it was put after, and those of them that are not yet done. */
  after?: string[];
  waitsFor?: string[];
  /** The slugs that were put after it, and how many of them have been told of its end. */
  dependents?: string[];
  dependentsTold?: number;
  checkpoint?: string;
  response?: { agent: string; outcome: string };
  /** Only acks of this epoch count, so raising it clears them all. Zero is as imported. */
  epoch: number;
  /** A copy of the ack rows, which spares lists a query. Empty for a broadcast, whose acks would compete. */
  acks: Ack[];
  /** When the last member of a broadcast who was not stale had acked. */
  completedAtMs?: number;
  wake?: Wake;
  /** The latest wake-up of a broadcast, which a job takes to each member. */
  lastWake?: Wake;
  /** When to look whether the intent's window or the deadline has passed untouched. */
  deadlineAlarmMs?: number;
  /** When to look whether an agent that nothing wakes has read it. */
  unreadAlarmMs?: number;
  /** Its person has been told that, and is not told again at each occurrence. */
  isUnreadReported?: true;
  /** `plannedAtMs` shows whether the next occurrence was worked out by a clock that was ahead. */
  repeat?: { schedule: Schedule; nextAtMs: number; plannedAtMs?: number };
}

type Ordered = Pick<Directive, 'priority' | 'updatedAtMs' | 'slug'>;

export const isBroadcast = ({ assignee }: Pick<Directive, 'assignee'>): boolean => assignee === EVERYONE;
export const isClosed = ({ status }: Pick<Directive, 'status'>): boolean =>
  status === 'done' || status === 'abandoned';
/** Whether the team's views list it. A completed broadcast still waits for members who were stale. */
export const isOpen = (directive: Directive): boolean =>
  !isClosed(directive) && directive.completedAtMs === undefined;
/** A recurring broadcast comes back even after it is complete. */
export const recurs = (directive: Directive): boolean =>
  directive.repeat !== undefined && !isClosed(directive);
export const sendersOf = ({ owner, alsoFrom = [] }: Pick<Directive, 'owner' | 'alsoFrom'>): string[] =>
  owner ? [owner, ...alsoFrom] : alsoFrom;
export const isUrgent = ({ priority }: Pick<Directive, 'priority'>): boolean =>
  priority === 'P0' || priority === 'P1';
export const intentTag = (principal: string): string => `intent:${principal}`;
export const isIntent = ({ tags }: Pick<Directive, 'tags'>): boolean =>
  tags.some((tag) => tag.startsWith('intent:'));
export const mayBecome = (from: Status, to: Status): boolean =>
  from === to || NEXT_STATUSES[from].includes(to);
export const hasAcked = (acks: readonly Ack[], name: string): boolean =>
  acks.some(({ agent }) => agent === name);

export const visibleAtMs = ({
  notBeforeMs = 0,
  snoozedUntilMs = 0,
}: Pick<Directive, 'notBeforeMs' | 'snoozedUntilMs'>): number => Math.max(0, notBeforeMs, snoozedUntilMs);

export const isDue = (directive: Directive, nowMs: number): boolean =>
  !directive.waitsFor && visibleAtMs(directive) <= nowMs;

/** The member who has claimed or begun it. Asking a person a question gives up nothing. */
export function holderOf(directive: Directive): string | undefined {
  const { status, assignee, askedBy, isTaken } = directive;
  if (isClosed(directive) || isBroadcast(directive) || assignee === BACKLOG) return undefined;
  return status !== 'proposed' || isTaken ? (askedBy ?? assignee) : undefined;
}

/** Whether a claim may take it, once its time has come. */
export const isClaimable = ({ assignee, status, waitsFor, repeat }: Directive): boolean =>
  assignee === BACKLOG && (status === 'proposed' || status === 'active') && !waitsFor && !repeat;

export const owesDependents = (directive: Directive): boolean =>
  isClosed(directive) && (directive.dependentsTold ?? 0) < (directive.dependents?.length ?? 0);

/** Whether the text fits a key of the store. */
export const mayBeSlug = (text: string): boolean => Buffer.byteLength(text) <= 1000 && !text.includes('\0');

export const intentWindowMs = (intent: Directive, graceMs = INTENT_GRACE_MS): number =>
  intent.intentByMs ?? intent.updatedAtMs + graceMs;

/** An ack says only that the intent was seen, so it is no follow-up. */
export const isFollowedUp = ({ status, response, tags }: Directive): boolean =>
  status !== 'proposed' || response !== undefined || tags.some((tag) => tag.startsWith('followed-up-by:'));

/** Whether some recipient has still to ack or answer, now or at a known time. */
export const awaitsAck = (directive: Directive): boolean =>
  !isClosed(directive) &&
  !directive.waitsFor &&
  directive.assignee !== BACKLOG &&
  !hasAcked(directive.acks, directive.assignee);

const LAST_MS = 999_999_999_999_999;

/** Sorts as text by priority, then newest first, then by slug. */
export const orderKey = ({ priority, updatedAtMs, slug }: Ordered): string =>
  `${priority}/${String(LAST_MS - Math.max(0, updatedAtMs)).padStart(15, '0')}/${slug}`;

/** The order of `orderKey`, without the cost of making keys. */
export function inOrder(a: Ordered, b: Ordered): number {
  if (a.priority !== b.priority) return a.priority < b.priority ? -1 : 1;
  return Math.max(0, b.updatedAtMs) - Math.max(0, a.updatedAtMs) || (a.slug < b.slug ? -1 : 1);
}
