import * as z from 'zod';
import type { Member } from '../../../kernel/identity/member.ts';
import { requireOwnMember } from '../../../kernel/operations/acting.ts';
import { listOf } from '../../../kernel/operations/lists.ts';
import { defineOperation, type TeamCall } from '../../../kernel/operations/operation.ts';
import { parseSchedule } from '../../../kernel/time/schedule.ts';
import { localTime } from '../../../kernel/time/zone.ts';
import { readValues } from '../../../platform/rows.ts';
import { readDigest } from '../digest.ts';
import {
  type DigestSchedule,
  digestSchedules,
  scheduleDigest,
  unscheduleDigest,
} from '../digest-schedule.ts';
import { HUMAN } from '../directive.ts';
import { engineTime } from '../engine-time.ts';
import { humanNamed, memberNamed } from '../names.ts';
import { paced } from '../pace.ts';
import { isShared, visibleTo } from '../privacy.ts';
import * as fields from '../schema.ts';
import { listBytes } from '../view.ts';
import { presenceSchema } from './presence.ts';

const SCHEDULES_PATH = '/v1/teams/{team}/digest/schedules';

const views = z.array(fields.directiveView);
const scheduleView = z.object({
  agent: z.string(),
  schedule: z.string(),
  next_run: z.string(),
  next_run_local: z.string(),
});
const recipientField = fields.nameField.optional().describe('Who gets it (default: you)');

const viewOf = (
  { agent, schedule, nextAtMs }: DigestSchedule,
  timeZone = 'UTC',
): z.output<typeof scheduleView> => ({
  agent,
  schedule: schedule.text,
  next_run: engineTime(nextAtMs),
  next_run_local: localTime(nextAtMs, timeZone),
});

async function recipientNamed(call: TeamCall, name: string = call.member?.name ?? HUMAN): Promise<Member> {
  return requireOwnMember(call, (await memberNamed(call, name)).name);
}

export const digest = defineOperation({
  name: 'directive.digest',
  summary:
    'Sum up a team for its human: what waits on them, what is unacked, upcoming or stale, and who is doing what.',
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/digest' },
  input: z.strictObject({
    human: fields.humanField,
    shared_only: z.boolean().optional().describe('Leave out what is private, for a copy that the team reads'),
  }),
  output: z.object({
    at: z.string(),
    human: z.string(),
    time_zone: z.string(),
    blocked_on_you: views,
    unacked: views.describe("Agents' P0 and P1 directives that are due"),
    upcoming: views.describe("Soonest first: the next 7 days, and all of the human's own"),
    per_agent: z.array(
      presenceSchema.omit({ last_seen: true }).extend({ open: z.record(z.string(), z.number()) }),
    ),
    stale: views,
    omitted: fields.omittedField,
  }),
  async run(call, input) {
    const { hub, team, member } = call;
    const human = await humanNamed(call, input.human);
    return paced(call, (pace) =>
      readDigest(hub, pace, {
        team: team.name,
        maySee: input.shared_only ? isShared : visibleTo(team, member, human),
        human: human?.name ?? HUMAN,
        timeZone: team.timeZone,
        maxBytes: listBytes(hub),
      }),
    );
  },
});

export const schedule = defineOperation({
  name: 'digest.schedule',
  summary: 'Have the digest sent on a schedule, whenever it lists a directive.',
  access: 'agent',
  scope: 'team',
  http: { method: 'PUT', path: SCHEDULES_PATH },
  input: z.strictObject({
    schedule: fields.whenField.describe(
      'Such as "every weekday at 8", "daily" or cron, in the team\'s time zone',
    ),
    for: recipientField,
  }),
  output: scheduleView,
  async run(call, input) {
    const { tx, team } = call;
    const { name, id } = await recipientNamed(call, input.for);
    const schedule = parseSchedule(input.schedule, tx.nowMs, team.timeZone);
    return viewOf(
      await scheduleDigest(tx, team.name, { agent: name, memberId: id, schedule }),
      team.timeZone,
    );
  },
});

export const unschedule = defineOperation({
  name: 'digest.unschedule',
  summary: 'Stop sending the digest on a schedule.',
  access: 'agent',
  scope: 'team',
  http: { method: 'DELETE', path: SCHEDULES_PATH },
  input: z.strictObject({ for: recipientField }),
  output: z.object({ agent: z.string() }),
  async run(call, input) {
    const { name } = await recipientNamed(call, input.for);
    await unscheduleDigest(call.tx, call.team.name, name);
    return { agent: name };
  },
});

export const schedules = defineOperation({
  name: 'digest.schedules',
  summary: 'List who gets the digest on a schedule.',
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: SCHEDULES_PATH },
  input: z.strictObject({}),
  output: listOf(scheduleView),
  run: async ({ hub, team }) => ({
    items: (await readValues(hub.store, digestSchedules(team.name))).map((planned) =>
      viewOf(planned, team.timeZone),
    ),
  }),
});
