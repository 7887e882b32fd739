import * as z from 'zod';
import { listOf } from '../../../kernel/operations/lists.ts';
import { defineOperation, type TeamCall } from '../../../kernel/operations/operation.ts';
import { fitLists, type LazyList, mapLazily } from '../../../platform/json-budget.ts';
import type { Pace } from '../../../platform/long-work.ts';
import { type Board, blockersOf, humanAwaited, type Roster, readBoard } from '../board.ts';
import { HUMAN, inOrder, isDue, type Status } from '../directive.ts';
import { engineTime } from '../engine-time.ts';
import { findAddressed, findEntries } from '../entries.ts';
import { readWaiting } from '../inbox.ts';
import { humanNamed, principalNamed, readerNamed } from '../names.ts';
import { paced } from '../pace.ts';
import { presenceView } from '../presence.ts';
import { visibleTo } from '../privacy.ts';
import { type Entry, finishedEntries, type Outline } from '../rows.ts';
import * as fields from '../schema.ts';
import { type DirectiveState, isWaitingFor, readStates, viewOfState, viewsOf } from '../state.ts';
import { DEFAULT_WINDOWS, droppedBy, possibleMode, threadOf } from '../threads.ts';
import { listBytes } from '../view.ts';
import { presenceSchema } from './presence.ts';

const MAX_HISTORY = 1000;

const views = z.array(fields.directiveView);
const blockedOnHuman = z.array(fields.directiveView.extend({ blocked_on_user: z.string() }));
const forReader = z.strictObject({
  agent: fields.nameField.optional().describe('For whom, with a key that speaks for them'),
  all: z.boolean().optional().describe('Add acked, closed and future directives'),
  human: fields.humanField,
});

interface Overview {
  agent: string;
  board: Board;
  blocked_on_human: LazyList<z.output<typeof blockedOnHuman>[number]>;
  needs_me: LazyList<fields.DirectiveView>;
}

async function readOverview(
  call: TeamCall,
  pace: Pace,
  input: z.output<typeof forReader>,
  reads: 'all' | 'own',
): Promise<Overview> {
  const { hub, team } = call;
  const reader = await readerNamed(call, input.agent);
  const agent = reader.name;
  const maySee = visibleTo(team, call.member, reader);
  const human = (await humanNamed({ ...call, member: reader }, input.human))?.name ?? HUMAN;
  const isOwn = (item: Entry, roster: Roster): boolean =>
    item.assignee === agent || blockersOf(item, roster).includes(agent);
  const concerns = (outline: Outline, roster: Roster): boolean =>
    reads === 'all' || isOwn(outline, roster) || humanAwaited(outline, roster, human) !== undefined;
  const board = await readBoard(hub, pace, { team: team.name, maySee, concerns });
  const matches = (item: Entry): boolean => isOwn(item, board);
  const search = { maySee, matches, limit: MAX_HISTORY, descending: true };
  const finished = input.all
    ? (await findEntries(hub, team.name, finishedEntries(team.name), search)).found
    : [];
  const mine = [
    ...board.open,
    ...(await readStates(
      hub,
      team.name,
      finished.map(({ value }) => value),
      maySee,
    )),
  ]
    .filter((state) => matches(state.directive) && (input.all || isWaitingFor(state, agent, board.nowMs)))
    .sort((a, b) => inOrder(a.directive, b.directive));
  const blocked = await pace.inSteps(board.open, (some) =>
    some.flatMap((state) => {
      const user = humanAwaited(state.directive, board, human);
      return user === undefined || !isDue(state.directive, board.nowMs) ? [] : [{ state, user }];
    }),
  );
  return {
    agent,
    board,
    blocked_on_human: mapLazily(blocked, ({ state, user }) => ({
      ...viewOfState(state),
      blocked_on_user: user,
    })),
    needs_me: viewsOf(mine),
  };
}

export const needsMe = defineOperation({
  name: 'directive.needs-me',
  summary: 'List what is assigned to you or blocked on you, and what in the team waits on a human.',
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/needs-me' },
  input: forReader,
  output: z.object({
    agent: z.string(),
    time_zone: z.string(),
    blocked_on_human: blockedOnHuman,
    items: views,
    omitted: fields.omittedField,
  }),
  run: (call, input) =>
    paced(call, async (pace) => {
      const { agent, blocked_on_human, needs_me } = await readOverview(call, pace, input, 'own');
      return {
        agent,
        time_zone: call.team.timeZone ?? 'UTC',
        ...(await fitLists(pace, listBytes(call.hub), { blocked_on_human, items: needs_me })),
      };
    }),
});

async function inboxFor(
  call: TeamCall,
  pace: Pace,
  { agent, all }: z.output<typeof forReader>,
): Promise<DirectiveState[]> {
  const { hub, team, role, member } = call;
  const reader = await readerNamed(call, agent);
  if (!all)
    return readWaiting(call, pace, reader, { marksRead: role === 'owner' || reader.id === member?.id });
  const maySee = visibleTo(team, member, reader);
  const { entries } = await findAddressed(hub, team.name, reader.name, { maySee, limit: MAX_HISTORY });
  return readStates(hub, team.name, entries, maySee);
}

export const briefing = defineOperation({
  name: 'directive.briefing',
  summary: "Get up to date in one call: who is present, the team's board, your inbox and what needs you.",
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/briefing' },
  input: forReader,
  output: z.object({
    team: z.string(),
    agent: z.string(),
    at: z.string(),
    time_zone: z.string(),
    presence: z.array(presenceSchema),
    board: z.object({ active: views, waiting: views, blocked: views, proposed: views }),
    blocked_on_human: blockedOnHuman,
    inbox: views,
    needs_me: views,
    omitted: fields.omittedField,
  }),
  run: (call, input) =>
    paced(call, async (pace) => {
      const overview = await readOverview(call, pace, input, 'all');
      // Afterwards, so that a call holds no inbox while it waits for its turn at the board.
      const inbox = await inboxFor(call, pace, input);
      const { open, presence, nowMs } = overview.board;
      const being = (status: Status): LazyList<fields.DirectiveView> =>
        viewsOf(open.filter(({ directive }) => directive.status === status));
      const {
        presence: present,
        active,
        waiting,
        blocked,
        proposed,
        ...lists
      } = await fitLists(pace, listBytes(call.hub), {
        presence: [...presence.values()].map((member) => presenceView(member, nowMs)),
        active: being('active'),
        waiting: being('waiting'),
        blocked: being('blocked'),
        proposed: being('proposed'),
        blocked_on_human: overview.blocked_on_human,
        inbox: viewsOf(inbox),
        needs_me: overview.needs_me,
      });
      const heading = {
        team: call.team.name,
        agent: overview.agent,
        at: engineTime(nowMs),
        time_zone: call.team.timeZone ?? 'UTC',
      };
      return { ...heading, presence: present, board: { active, waiting, blocked, proposed }, ...lists };
    }),
});

const windowField = z.number().min(0).max(1_000_000).optional();

export const threads = defineOperation({
  name: 'directive.threads',
  summary:
    'List the work that someone has dropped: gone silent, blocked on them, or meant but never started.',
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/threads' },
  input: z.strictObject({
    for: fields.nameField
      .optional()
      .describe('The principal: a member, or `human`. A person may leave it out'),
    silence_days: windowField.describe(`Default: ${DEFAULT_WINDOWS.silenceDays}`),
    intent_grace_hours: windowField.describe('The window of an intent that has no deadline (default: 48)'),
  }),
  output: listOf(
    z.object({
      mode: z.literal([1, 2, 3]).describe('1: started, then silent; 2: blocked on them; 3: never started'),
      id: z.string(),
      title: z.string(),
      age: z.number().describe('In days'),
      window: z.string().nullable(),
      evidence: z.string(),
    }),
  ).extend({ principal: z.string(), omitted: fields.omittedField }),
  async run(call, input) {
    const principal = await principalNamed(call, input.for);
    const { name } = principal;
    const maySee = visibleTo(call.team, call.member, principal);
    const concerns = (outline: Outline, roster: Roster): boolean =>
      possibleMode(outline, roster, name) !== undefined;
    const windows = {
      silenceDays: input.silence_days ?? DEFAULT_WINDOWS.silenceDays,
      intentGraceHours: input.intent_grace_hours ?? DEFAULT_WINDOWS.intentGraceHours,
    };
    return paced(call, async (pace) => {
      const board = await readBoard(call.hub, pace, { team: call.team.name, maySee, concerns });
      const dropped = await droppedBy(pace, { board, principal: name, ...windows });
      const items = mapLazily(dropped, (one) => threadOf(one, board.nowMs));
      return { principal: name, ...(await fitLists(pace, listBytes(call.hub), { items })) };
    });
  },
});
