// The directives on the list of what needs a member: its inbox, answers and begun work, and for a person what is stuck or dropped.

import type { Reaction, TeamCall } from '../../kernel/operations/operation.ts';
import type { Pace } from '../../platform/long-work.ts';
import { readValues } from '../../platform/rows.ts';
import { type Action, addNeeds, type NeedsQuery, type OpenItem, type OpenItems } from '../needs/needs.ts';
import { type Board, type Roster, readBoard, withoutPrefix } from './board.ts';
import { readTallying } from './completion.ts';
import { isUnackedByAgent, waitsOnHuman } from './digest.ts';
import {
  type Directive,
  HUMAN,
  holderOf,
  inOrder,
  isBroadcast,
  isDue,
  isIntent,
  isOpen,
  isUrgent,
  sendersOf,
} from './directive.ts';
import { readWaiting } from './inbox.ts';
import { messageAbout, whileInInbox } from './notices.ts';
import { paced } from './pace.ts';
import { isShared, visibleTo } from './privacy.ts';
import { type Outline, pointerKey } from './rows.ts';
import { type DirectiveState, isWaitingFor, readStates, shownFromMs, viewOfState } from './state.ts';
import { DEFAULT_WINDOWS, type Dropped, droppedBy, MODES, possibleMode } from './threads.ts';
import { localTimeOrNull } from './view.ts';
import { messageFor } from './work/answer-sending.ts';
import { readAnswersByTime, readableBy } from './work/answers.ts';
import { heldBy, readIndexed } from './work/pointers.ts';

const ACTIONS = { Acknowledge: 'directive.ack', Cancel: 'directive.cancel' } as const;

function bodyOf({ question, options, summary, next, checkpoint, response, notes = [] }: Directive): string {
  return [
    question,
    options && `Options: ${options.join(' / ')}`,
    summary,
    next && `Next: ${next}`,
    checkpoint && `Checkpoint: ${checkpoint}`,
    response && `Latest response, from ${response.agent}: ${response.outcome}`,
    ...notes.map(({ agent = 'the owner', text }) => `Note from ${agent}: ${text}`),
  ]
    .filter(Boolean)
    .join('\n');
}

function itemOf({ directive }: DirectiveState, settledBy: string, label?: keyof typeof ACTIONS): OpenItem {
  const { slug, title, owner, askedBy, priority, status, assignee, blockedOn, question, updatedAtMs } =
    directive;
  const input = label === 'Acknowledge' ? { slug, if_version: directive.epoch } : { slug };
  const actions: Action[] = label ? [{ label, operation: ACTIONS[label], input }] : [];
  return {
    id: slug,
    title,
    body: bodyOf(directive),
    from: askedBy ?? owner ?? null,
    sinceMs: Math.max(updatedAtMs, directive.notBeforeMs ?? 0),
    settledBy,
    actions,
    wakes: false,
    details: {
      priority,
      status,
      assignee,
      is_private: !isShared(directive),
      version: directive.epoch,
      ...(status === 'blocked' &&
        blockedOn && { blocked_on: directive.blockedOnPerson ?? withoutPrefix(blockedOn) }),
      ...(question && { question }),
      ...(status === 'blocked' && !askedBy && directive.unlock && { unlock: directive.unlock }),
    },
  };
}

/** For what is with the member itself: when it is due, and a question's options. */
function ownItemOf(
  { team }: TeamCall,
  state: DirectiveState,
  ...more: [string, (keyof typeof ACTIONS)?]
): OpenItem {
  const { directive } = state;
  const item = itemOf(state, ...more);
  const due = localTimeOrNull(directive.intentByMs ?? directive.dueAtMs, team.timeZone);
  const { slug, epoch, options: outcomes = [] } = directive;
  const options = outcomes.map(
    (outcome): Action => ({
      label: outcome,
      operation: 'directive.respond',
      input: { slug, outcome, if_version: epoch },
    }),
  );
  return {
    ...item,
    actions: [...options, ...item.actions],
    details: { ...item.details, ...(due && { due }) },
  };
}

async function inbox(call: TeamCall, { member, marksRead, limit }: NeedsQuery): Promise<OpenItems> {
  if (!member) return { items: [] };
  const all = await paced(call, (pace) => readWaiting(call, pace, member, { marksRead }));
  const fromMsOf = ({ directive, ackRows }: DirectiveState): number =>
    shownFromMs(
      directive,
      ackRows.find(({ agent }) => agent === member.name),
    );
  const isOwn = (state: DirectiveState): boolean =>
    state.directive.owner === member.name && fromMsOf(state) === 0;
  const isOwnBroadcast = (state: DirectiveState): boolean => isBroadcast(state.directive) && isOwn(state);
  const tallyOf = all.some(isOwnBroadcast) && (await readTallying(call.hub, member.team));
  // A broadcast needs its sender only once no other ack is missing.
  const isLastToAck = (state: DirectiveState): boolean =>
    tallyOf && isOpen(state.directive) && tallyOf(state).pending.every((name) => name === member.name);
  const waiting = all.filter((state) => !isOwnBroadcast(state) || isLastToAck(state));
  const items = waiting.slice(0, limit).map((state): OpenItem => {
    const { directive } = state;
    const { askedBy, isSelfAssigned = isOwn(state) } = directive;
    const settledBy = askedBy
      ? `Respond with your answer, which returns it to ${askedBy}.`
      : 'Respond to it when it is done, or acknowledge it.';
    return {
      ...ownItemOf(call, state, settledBy, 'Acknowledge'),
      wakes: !isIntent(directive) && !(isBroadcast(directive) ? isOwn(state) : isSelfAssigned),
      notification: () => ({
        ...messageAbout('directive.new', viewOfState(state)),
        need: whileInInbox(pointerKey(directive, member.name, fromMsOf(state))),
      }),
    };
  });
  return { items, total: waiting.length };
}

/** The newest, in the order in which they came. */
async function answers({ hub, team }: TeamCall, { member, limit }: NeedsQuery): Promise<OpenItems> {
  if (!member) return { items: [] };
  const latest = await readAnswersByTime(hub, member, { descending: true, limit: limit + 1 });
  const waiting = latest.filter(readableBy(team, member)).reverse();
  const items = waiting.slice(-limit).map((answer): OpenItem => {
    const { id, slug, type, title, status, text, evidence, agent, atMs } = answer;
    const isStillOpen = type === 'answered' && (status === 'waiting' || status === 'blocked');
    return {
      id,
      title,
      body: [text, evidence, isStillOpen && `It is still ${status}.`].filter(Boolean).join('\n'),
      from: agent ?? null,
      sinceMs: atMs,
      settledBy: `Acknowledge ${slug}.`,
      actions: [{ label: 'Acknowledge', operation: ACTIONS.Acknowledge, input: { slug, answer: id } }],
      wakes: type !== 'late',
      details: { slug, type },
      notification: () => messageFor(team.name, member.name, answer),
    };
  });
  return { items, total: waiting.length };
}

async function inProgress(call: TeamCall, { member }: NeedsQuery): Promise<OpenItems> {
  if (!member) return { items: [] };
  const { hub, tx, team } = call;
  const pointers = await readIndexed(hub, team.name, () =>
    readValues(hub.store, heldBy(team.name, member.name)),
  );
  const items = (await readStates(hub, team.name, pointers, visibleTo(team, call.member, member)))
    .filter(({ directive }) => holderOf(directive) === member.name && isDue(directive, tx.nowMs))
    .sort((a, b) => inOrder(a.directive, b.directive))
    .map((state): OpenItem => {
      const { slug, silence, askedBy } = state.directive;
      const settledBy = askedBy
        ? 'The answer to your question.'
        : 'Respond to it when it is done, or release it.';
      return {
        ...ownItemOf(call, state, settledBy),
        from: state.directive.owner ?? null,
        actions: askedBy ? [] : [{ label: 'Release', operation: 'directive.release', input: { slug } }],
        wakes: silence?.stage === 'woken',
        notification: () => messageAbout('directive.silent', viewOfState(state)),
      };
    });
  return { items };
}

const isStuckOn = (outline: Outline, roster: Roster, person: string): boolean =>
  waitsOnHuman(outline, roster, person) && (outline.status === 'blocked' || outline.assignee !== person);

/** What is blocked on the person is left to the other kinds. */
function mayBeDropped(outline: Outline, roster: Roster, person: string): boolean {
  const mode = possibleMode(outline, roster, person);
  return mode === MODES.wentSilent || mode === MODES.neverStarted;
}

/** What is blocked on the person has no window, and what they have acked since is not put to them again. */
const isStillDropped = ({ state, window }: Dropped, person: string): boolean =>
  window !== null && !state.acks.some(({ agent, atMs }) => agent === person && atMs >= Date.parse(window));

function droppedItemOf({ state, mode, window }: Dropped): OpenItem {
  const item = itemOf(state, 'Take it up, respond to it, or cancel it.', 'Cancel');
  return { ...item, sinceMs: Date.parse(window as string), details: { ...item.details, mode } };
}

/** Those to or from the person's own agents, once the first wake-up has gone unanswered. */
function unacked(board: Board, person: string, { covered }: NeedsQuery): DirectiveState[] {
  const names = new Set(covered.map(({ name }) => name));
  const isTheirs = (directive: Directive): boolean =>
    names.has(directive.assignee) || sendersOf(directive).some((name) => names.has(name));
  return board.open
    .filter((state) => isUnackedByAgent(state, board) && !waitsOnHuman(state.directive, board, person))
    .filter(({ directive }) => directive.wake?.earlier !== 1 && (isTheirs(directive) || !directive.owner))
    .filter((state) => isWaitingFor(state, person, board.nowMs));
}

type PersonsItems = Record<'blocked' | 'dropped' | 'unacked', OpenItems>;

async function readPersonsItems(
  { hub, team }: TeamCall,
  pace: Pace,
  query: NeedsQuery,
): Promise<PersonsItems> {
  const { member, limit } = query;
  const person = member?.name ?? HUMAN;
  const concerns = (outline: Outline, roster: Roster): boolean =>
    isStuckOn(outline, roster, person) || mayBeDropped(outline, roster, person) || isUrgent(outline);
  const board = await readBoard(hub, pace, { team: team.name, maySee: visibleTo(team, member), concerns });
  const blocked = board.open.filter(
    (state) => isStuckOn(state.directive, board, person) && isWaitingFor(state, person, board.nowMs),
  );
  const dropped = await droppedBy(pace, { board, principal: person, ...DEFAULT_WINDOWS });
  const first = <T>(all: T[], itemFor: (one: T) => OpenItem): OpenItems => ({
    items: all.slice(0, limit).map(itemFor),
    total: all.length,
  });
  return {
    blocked: first(blocked, (state) =>
      itemOf(state, 'Respond to it, hand it on, or acknowledge it.', 'Acknowledge'),
    ),
    dropped: first(
      dropped.filter((one) => isStillDropped(one, person)),
      droppedItemOf,
    ),
    unacked: first(unacked(board, person, query), (state) =>
      itemOf(state, "Its assignee's ack, or yours.", 'Acknowledge'),
    ),
  };
}

/** Three kinds come from one read of the board. */
const personsItems = new WeakMap<NeedsQuery, Promise<PersonsItems>>();

const forPerson = (kind: keyof PersonsItems): Reaction =>
  addNeeds(kind, async (call, query) => {
    if (query.member?.kind === 'agent') return { items: [] };
    const reading = personsItems.get(query) ?? paced(call, (pace) => readPersonsItems(call, pace, query));
    personsItems.set(query, reading);
    return (await reading)[kind];
  });

export const directiveNeeds: Reaction[] = [
  addNeeds('directive', inbox),
  addNeeds('answer', answers),
  addNeeds('in_progress', inProgress),
  forPerson('blocked'),
  forPerson('dropped'),
  forPerson('unacked'),
];
