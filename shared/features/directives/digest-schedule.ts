// Sends the digest on a member's schedule.

import { personOf } from '../../kernel/identity/member.ts';
import { teamKey } from '../../kernel/identity/team.ts';
import { handleJob, type JobHandler } from '../../kernel/jobs/handler.ts';
import { cancelJob, requestJob } from '../../kernel/jobs/job.ts';
import { nextRunMs, type Schedule, upgradeSchedule } from '../../kernel/time/schedule.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { type Rows, rows } from '../../platform/rows.ts';
import type { Key } from '../../platform/store.ts';
import { notify } from '../notify/notify.ts';
import { hasNews, readDigest } from './digest.ts';
import { HUMAN } from './directive.ts';
import { sendDigest } from './job-kinds.ts';
import { findMember } from './notices.ts';
import { paced } from './pace.ts';
import { visibleTo } from './privacy.ts';
import { digestText } from './text.ts';

/** With its text, a digest stays under the 1 MB that many web servers take by default. */
const MAX_SENT_BYTES = 500_000;

export interface DigestSchedule {
  agent: string;
  /** Tells the member from a later one of its name. The first release stored none. */
  memberId?: string;
  schedule: Schedule;
  nextAtMs: number;
  /** The run that has been planned past, but not yet sent. */
  isOwed?: true;
}

export const digestSchedules = (team: string): Rows<DigestSchedule> => rows('directives', 'digest', team);
export const digestScheduleKey = (team: string, name: string): Key<DigestSchedule> =>
  digestSchedules(team).at(name);

export async function unscheduleDigest(tx: Transaction, team: string, name: string): Promise<void> {
  const planned = await tx.get(digestScheduleKey(team, name));
  if (!planned) return;
  cancelJob(tx, sendDigest, { team, name }, planned.nextAtMs);
  tx.delete(digestScheduleKey(team, name));
}

export async function scheduleDigest(
  tx: Transaction,
  team: string,
  { agent: name, memberId, schedule }: Omit<DigestSchedule, 'nextAtMs'>,
): Promise<DigestSchedule> {
  await unscheduleDigest(tx, team, name);
  const planned = { agent: name, memberId, schedule, nextAtMs: nextRunMs(schedule, tx.nowMs) };
  tx.put(digestScheduleKey(team, name), planned);
  requestJob(tx, sendDigest, { team, name }, planned.nextAtMs);
  return planned;
}

export const digestSending: JobHandler = handleJob(sendDigest, async ({ hub, params, step, finish }) => {
  const { team, name } = params;
  const key = digestScheduleKey(team, name);
  // The next run is planned first, so that a run that fails for good does not end the series.
  await step(async (tx) => {
    const [due, found] = await Promise.all([tx.get(key), tx.get(teamKey(team))]);
    if (!due || due.nextAtMs > tx.nowMs) return;
    const schedule = upgradeSchedule(due.schedule, found?.timeZone, due.nextAtMs);
    const nextAtMs = nextRunMs(schedule, tx.nowMs);
    tx.put(key, { ...due, schedule, nextAtMs, isOwed: true });
    requestJob(tx, sendDigest, params, nextAtMs);
  });
  await finish(async (tx) => {
    const [planned, member, found] = await Promise.all([
      tx.get(key),
      findMember(tx, team, name),
      tx.get(teamKey(team)),
    ]);
    if (!planned?.isOwed || !member || !found) return;
    tx.put(key, { ...planned, isOwed: undefined });
    const human = (await personOf(tx, member))?.name ?? HUMAN;
    const reading = {
      team,
      maySee: visibleTo(found, member),
      human,
      timeZone: found.timeZone,
      maxBytes: MAX_SENT_BYTES,
    };
    const digest = await paced({ hub, team: found, member }, (pace) => readDigest(hub, pace, reading));
    if (hasNews(digest))
      await notify(tx, { member, type: 'digest', data: { digest }, text: digestText(digest) });
  });
});
