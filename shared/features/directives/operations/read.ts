import * as z from 'zod';
import {
  fromCursor,
  type List,
  listOf,
  type Paging,
  pagingFields,
  toCursor,
} from '../../../kernel/operations/lists.ts';
import { defineOperation, type TeamCall } from '../../../kernel/operations/operation.ts';
import { fitLists } from '../../../platform/json-budget.ts';
import type { Pace } from '../../../platform/long-work.ts';
import { readTallying } from '../completion.ts';
import { BACKLOG, isBroadcast, OPEN_STATUSES, orderKey, STATUSES, sendersOf } from '../directive.ts';
import { engineTime } from '../engine-time.ts';
import { findAddressed, findEntries } from '../entries.ts';
import { requireDirective } from '../find.ts';
import { readWaiting } from '../inbox.ts';
import { readerNamed } from '../names.ts';
import { paced } from '../pace.ts';
import { type MaySee, visibleTo } from '../privacy.ts';
import { type Entry, finishedEntries, finishedEntriesFor, openEntries } from '../rows.ts';
import * as fields from '../schema.ts';
import { type DirectiveState, readState, readStates, viewOfState, viewsOf } from '../state.ts';
import { EVENT_TYPES, eventsOf } from '../timeline.ts';
import { timingOf } from '../view.ts';

const DEFAULT_PAGE = 100;
const HISTORY_PAGE = 500;
const MAX_PAGE_BYTES = 3_000_000;
const LIST_BUDGET = 5000;

/** As many as one answer can carry, and the last of them. */
async function fitting(
  pace: Pace,
  states: readonly DirectiveState[],
): Promise<{ items: fields.DirectiveView[]; last?: DirectiveState }> {
  const { items } = await fitLists(pace, MAX_PAGE_BYTES, { items: viewsOf(states) });
  return { items, last: states[items.length - 1] };
}

async function inboxPage(
  pace: Pace,
  states: readonly DirectiveState[],
  hasMore: boolean,
): Promise<List<fields.DirectiveView>> {
  const { items, last } = await fitting(pace, states);
  const isCut = hasMore || items.length < states.length;
  return { items, next: isCut && last ? toCursor(orderKey(last.directive)) : undefined };
}

async function wholeHistory(
  { hub, team }: TeamCall,
  pace: Pace,
  name: string,
  maySee: MaySee,
  paging: Paging,
): Promise<List<fields.DirectiveView>> {
  const range = { maySee, after: fromCursor(paging.cursor), limit: paging.limit ?? HISTORY_PAGE };
  const { entries, hasMore } = await findAddressed(hub, team.name, name, range);
  return inboxPage(
    pace,
    await pace.inSteps(entries, (some) => readStates(hub, team.name, some, maySee)),
    hasMore,
  );
}

export const inbox = defineOperation({
  name: 'directive.inbox',
  summary: 'List your open, due, unacked directives, most urgent first.',
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/inbox' },
  input: z.strictObject({
    agent: fields.nameField.optional().describe('Whose inbox, for a person or the owner'),
    all: z.boolean().optional().describe('Add acked, closed and future directives, and your backlog'),
    peek: z.boolean().optional().describe('Do not record these as read'),
    cursor: pagingFields.cursor,
    limit: pagingFields.limit.describe('Items in a page (default: all that wait)'),
  }),
  output: listOf(fields.directiveView).extend({ agent: z.string(), time_zone: z.string() }),
  async run(call, input) {
    const { team, role, member } = call;
    const reader = input.agent === BACKLOG ? undefined : await readerNamed(call, input.agent);
    const agent = reader?.name ?? BACKLOG;
    const heading = { agent, time_zone: team.timeZone ?? 'UTC' };
    const page = await paced(call, async (pace) => {
      if (input.all) return wholeHistory(call, pace, agent, visibleTo(team, member, reader), input);
      const marksRead = !input.peek && (role === 'owner' || agent === member?.name);
      const after = fromCursor(input.cursor);
      const all = reader ? await readWaiting(call, pace, reader, { marksRead }) : [];
      const waiting = after ? all.filter(({ directive }) => orderKey(directive) > after) : all;
      const { limit = waiting.length } = input;
      return inboxPage(pace, waiting.slice(0, limit), waiting.length > limit);
    });
    return { ...page, ...heading };
  },
});

export const list = defineOperation({
  name: 'directive.list',
  summary: "List a team's directives: open ones most urgent first, finished ones newest first.",
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/directives' },
  cli: { command: 'directives', example: 'acme --status finished --assignee bob' },
  input: z.strictObject({
    status: z
      .enum(['open', 'finished', ...STATUSES])
      .default('open')
      .describe('Default: open'),
    assignee: fields.nameField.optional(),
    owner: fields.nameField.optional().describe('One of its senders'),
    priority: fields.priorityField.optional(),
    ...pagingFields,
  }),
  output: listOf(fields.directiveView).extend({ time_zone: z.string() }),
  async run({ hub, team, member }, { status, cursor, limit = DEFAULT_PAGE, owner, ...wanted }) {
    const maySee = visibleTo(team, member);
    const filter = { ...wanted, status: STATUSES.find((candidate) => candidate === status) };
    const matches = (entry: Entry): boolean =>
      (owner === undefined || sendersOf(entry).includes(owner)) &&
      Object.entries(filter).every(
        ([field, value]) => value === undefined || entry[field as keyof Entry] === value,
      );
    const isOpen = ['open', ...OPEN_STATUSES].includes(status);
    const history = wanted.assignee
      ? finishedEntriesFor(team.name, wanted.assignee)
      : finishedEntries(team.name);
    const { found, next } = await findEntries(hub, team.name, isOpen ? openEntries(team.name) : history, {
      maySee,
      matches,
      limit,
      budget: LIST_BUDGET,
      after: fromCursor(cursor),
      descending: !isOpen && !wanted.assignee,
    });
    const states = await readStates(
      hub,
      team.name,
      found.map(({ value }) => value),
      maySee,
    );
    const { items, last } = await paced({ hub, team, member }, (pace) => fitting(pace, states));
    const cut =
      items.length < states.length && found.find(({ value }) => value.slug === last?.directive.slug);
    const from = cut ? cut.sort : next;
    return { items, next: from && toCursor(from), time_zone: team.timeZone ?? 'UTC' };
  },
});

const eventView = z.object({
  at: z.string(),
  type: z.enum(EVENT_TYPES),
  agent: z.string().nullable(),
  detail: z.string().nullable().describe('For a response, its outcome'),
  evidence: z.string().nullable(),
});

const broadcastFields = {
  complete: z.boolean().optional().describe('For a broadcast'),
  pending: z.array(z.string()).optional().describe('Who has not acked a broadcast, and holds it up'),
  stale: z.array(z.string()).optional().describe('Who has not acked a broadcast, and is stale'),
};

async function progressOf(
  { hub, tx, team }: TeamCall,
  state: DirectiveState,
): Promise<z.output<z.ZodObject<typeof broadcastFields>>> {
  const tallyOf = await readTallying(hub, team.name);
  const { completedAtMs = Number.POSITIVE_INFINITY } = state.directive;
  const { pending, stale, completeAtMs = completedAtMs } = tallyOf(state);
  return { complete: Math.min(completeAtMs, completedAtMs) <= tx.nowMs, pending, stale };
}

export const show = defineOperation({
  name: 'directive.show',
  summary: 'Show a directive, who has acked it, and its timeline: stored, woken, read, acked, answered.',
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: fields.DIRECTIVE_PATH },
  input: z.strictObject({
    slug: fields.slugField,
    earlier: pagingFields.cursor.describe('Continue back from the `earlier` of the previous answer'),
  }),
  output: fields.directiveView.extend({
    ...fields.timingFields,
    ...broadcastFields,
    version: z.int().describe('For `if_version`'),
    next_wake_at: z.string().nullable(),
    timeline: z.array(eventView).describe('Oldest first'),
    earlier: z.string().optional().describe('Set if the timeline may go further back'),
  }),
  async run(call, { slug, earlier }) {
    const { hub, tx, team } = call;
    const directive = await requireDirective(call, slug);
    const [state, events] = await Promise.all([
      readState(hub, directive),
      hub.store.query(eventsOf(directive), { descending: true, after: fromCursor(earlier) }),
    ]);
    return {
      ...viewOfState(state),
      ...timingOf(directive, tx.nowMs, team.timeZone),
      ...(isBroadcast(directive) && (await progressOf(call, state))),
      version: directive.epoch,
      next_wake_at: directive.wake ? engineTime(directive.wake.atMs) : null,
      timeline: events.rows.toReversed().map(({ value: { atMs, type, agent, detail, evidence } }) => ({
        at: engineTime(atMs),
        type,
        agent: agent ?? null,
        detail: detail ?? null,
        evidence: evidence ?? null,
      })),
      earlier: events.next && toCursor(events.next),
    };
  },
});
