// What becomes of reminders, deadlines and digests when the team's zone changes, or the clock is set back.

import { clockSetBack } from '../../kernel/events/clock-set-back.ts';
import { type Subscriber, type SubscriberRun, subscribe } from '../../kernel/events/events.ts';
import { teamKey } from '../../kernel/identity/team.ts';
import { reactTo } from '../../kernel/operations/hooks.ts';
import {
  moveSchedule,
  nextRunMs,
  type Schedule,
  timeZoneOf,
  upgradeSchedule,
} from '../../kernel/time/schedule.ts';
import { sameLocalTime } from '../../kernel/time/zone.ts';
import { isAhead } from '../../platform/clock.ts';
import { readValues } from '../../platform/rows.ts';
import { teamZoneChanged } from '../teams/events.ts';
import { listZoneFollowers } from '../teams/hooks.ts';
import { readBoard } from './board.ts';
import {
  type DigestSchedule,
  digestScheduleKey,
  digestSchedules,
  scheduleDigest,
} from './digest-schedule.ts';
import { awaitsAck, type Directive, isIntent, LOCAL_TIMES, visibleAtMs } from './directive.ts';
import { paced } from './pace.ts';
import { visibleTo } from './privacy.ts';
import { replanDirectives } from './replan.ts';
import { inRow } from './text.ts';
import { ATTENDED, dueWake, futureWake, recurred, repeating, wakeAfter } from './wake-rules.ts';
import { leaseFor, progressed } from './work/holding.ts';

const MAX_NAMED = 20;

/** The same local times in `zone`, for those that are still to come and took the team's. */
function movedToZone(before: Directive, nowMs: number, zone = 'UTC'): Directive {
  const { repeat } = before;
  const schedule = repeat && moveSchedule(repeat.schedule, zone);
  const zones = { ...before.readInZone, ...(repeat && { notBeforeMs: timeZoneOf(repeat.schedule) }) };
  let after = before;
  for (const field of LOCAL_TIMES) {
    const [atMs = 0, from = zone] = [before[field], zones[field]];
    if (atMs > nowMs && from !== zone)
      after = {
        ...after,
        [field]: sameLocalTime(atMs, from, zone),
        readInZone: { ...after.readInZone, [field]: zone },
      };
  }
  if (after === before && schedule === repeat?.schedule) return before;
  const isMoved = visibleAtMs(after) !== visibleAtMs(before) && awaitsAck(after);
  const deadline = isIntent(after) ? 'intentByMs' : 'dueAtMs';
  return {
    ...repeating(after, schedule, nowMs),
    wake: isMoved ? dueWake(Math.max(nowMs, visibleAtMs(after))) : after.wake,
    deadlineAlarmMs: after[deadline] === before[deadline] ? before.deadlineAlarmMs : after[deadline],
  };
}

const digestInZone = (
  { schedule }: DigestSchedule,
  from: string | undefined,
  to: string | undefined,
): Schedule => moveSchedule(upgradeSchedule(schedule, from), to);

/** Undoes what the timers did, or planned, while the clock was ahead. */
function atTrueTime(before: Directive, nowMs: number): Directive {
  const { repeat, wake, typedWhen } = before;
  const deadlineMs = (isIntent(before) ? before.intentByMs : before.dueAtMs) ?? 0;
  const hasRungEarly = deadlineMs > nowMs && before.deadlineAlarmMs === undefined;
  const directive = hasRungEarly ? { ...before, deadlineAlarmMs: deadlineMs } : before;
  if (repeat && isAhead(repeat.plannedAtMs ?? 0, nowMs)) {
    const startMs = typedWhen?.atMs ?? 0;
    return recurred(
      { ...directive, ...ATTENDED },
      startMs > nowMs ? startMs : nextRunMs(repeat.schedule, nowMs),
      nowMs,
    );
  }
  const due = futureWake(directive, nowMs);
  if (due)
    return due.atMs === wake?.atMs
      ? directive
      : { ...directive, ...ATTENDED, wake: due, lastWake: undefined };
  const next = wake?.earlier
    ? wakeAfter(directive, { ...wake, earlier: wake.earlier - 1 }, nowMs)
    : undefined;
  return next && wake && isAhead(wake.atMs, next.atMs) ? { ...directive, wake: next } : directive;
}

/** A lease or a silence that began while the clock was ahead begins now. */
function heldFromTrueTime(directive: Directive, nowMs: number): Directive {
  const { claim, silence } = directive;
  if (!isAhead(Math.max(claim ? claim.endsAtMs - claim.forMs : 0, silence?.sinceMs ?? 0), nowMs))
    return directive;
  return progressed({ ...directive, claim: claim && leaseFor(claim.forMs, nowMs) }, nowMs);
}

async function replanDigests(
  { hub, params: { team }, step }: SubscriberRun<{ team: string }>,
  scheduleFor: (planned: DigestSchedule, timeZone: string | undefined) => Schedule,
): Promise<void> {
  for (const { agent } of await readValues(hub.store, digestSchedules(team))) {
    await step(async (tx) => {
      const [planned, found] = await Promise.all([
        tx.get(digestScheduleKey(team, agent)),
        tx.get(teamKey(team)),
      ]);
      if (planned && planned.nextAtMs > tx.nowMs && !planned.isOwed)
        await scheduleDigest(tx, team, { ...planned, schedule: scheduleFor(planned, found?.timeZone) });
    });
  }
}

export const timeSubscribers: Subscriber[] = [
  subscribe(teamZoneChanged, 'directives', (job) =>
    replanDirectives(job, {
      former: { zone: { timeZone: job.params.formerZone } },
      change: (directive, nowMs, team) => movedToZone(directive, nowMs, team.timeZone),
    }),
  ),
  subscribe(teamZoneChanged, 'digests', (job) =>
    replanDigests(job, (planned, timeZone) => digestInZone(planned, job.params.formerZone, timeZone)),
  ),
  subscribe(clockSetBack, 'directives', (job) =>
    replanDirectives(job, {
      change: (directive, nowMs) => heldFromTrueTime(atTrueTime(directive, nowMs), nowMs),
    }),
  ),
  subscribe(clockSetBack, 'digests', (job) => replanDigests(job, ({ schedule }) => schedule)),
];

function inWords({ assignee, title, repeat, notBeforeMs }: Directive): string {
  const what = `${assignee}'s ${notBeforeMs === undefined ? 'deadline for' : 'reminder'} "${inRow(title, 60)}"`;
  return what + (repeat ? `, ${repeat.schedule.text}` : '');
}

export const zoneFollowers = reactTo(listZoneFollowers, async ({ hub, member }, { team, timeZone }) => {
  const [moving, digests] = await Promise.all([
    paced({ hub, team, member }, async (pace) => {
      const { open, nowMs } = await readBoard(hub, pace, {
        team: team.name,
        maySee: visibleTo(team, member),
      });
      return pace.inSteps(open, (some) =>
        some.flatMap(({ directive }) =>
          movedToZone(directive, nowMs, timeZone) === directive ? [] : inWords(directive),
        ),
      );
    }),
    readValues(hub.store, digestSchedules(team.name)),
  ]);
  return [
    ...moving.slice(0, MAX_NAMED),
    ...(moving.length > MAX_NAMED ? [`${moving.length - MAX_NAMED} more reminders and deadlines`] : []),
    ...digests
      .filter((planned) => timeZoneOf(digestInZone(planned, team.timeZone, timeZone)))
      .map(({ agent, schedule }) => `${agent}'s digest, ${schedule.text}`),
  ];
});
