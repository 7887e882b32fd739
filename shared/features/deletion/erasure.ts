// Erases a deleted team. Its members leave first, so that each feature cleans up after them as at any removal.
// Once those jobs have run, the rows that belong to the team itself go, and its name is free again.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Member, membersById } from '../../kernel/identity/member.ts';
import { allRows, blobIn, type Erasables, erase } from '../../kernel/jobs/erase.ts';
import { handleJob, type JobHandler, type JobRun } from '../../kernel/jobs/handler.ts';
import { deadJobs, type Job, type JobKind, jobKey, jobsIn, requestJob } from '../../kernel/jobs/job.ts';
import { withEveryShardUsed } from '../../kernel/jobs/shards.ts';
import { dueJobs } from '../../kernel/jobs/sweep.ts';
import { SECOND_MS } from '../../platform/clock.ts';
import type { Hub } from '../../platform/hub.ts';
import { type Rows, readValues, scan, startingWith } from '../../platform/rows.ts';
import { approvalsIn, pendingIn } from '../approvals/approvals.ts';
import { checksIn, refOf } from '../checks/check.ts';
import { runsOf } from '../checks/reports.ts';
import { directiveRowsOf } from '../directives/erasure.ts';
import { failuresIn, notificationsOf } from '../notify/notification.ts';
import { problemsIn } from '../notify/problems.ts';
import { OWNER_ID } from '../notify/recipient.ts';
import { settingsIn } from '../notify/settings.ts';
import { writtenKey } from '../quota/usage.ts';
import { sharingKey } from '../sources/sharing.ts';
import { deleteMember, deletionKey, slotsKey } from '../teams/membership.ts';
import { fileRowsOf } from '../workspace/erasure.ts';

/** Longer than any process caches the team, and so than any request can still write to it. */
const WAIT_MS = 5 * SECOND_MS;
const JOBS_PER_PAGE = 90;

/** With a `shard`, the members have left, and the hub's pending jobs have been looked over up to `after` in it. */
type Progress = { team: string; shard?: number; after?: string };

export const eraseTeam: JobKind<Progress> = {
  name: 'team.erase',
  worker: 'remind-timer',
  isDelay: true,
};

const notificationRows = (hub: Hub, team: string, id: string): Erasables =>
  allRows(hub, notificationsOf({ team, id }), ({ content }) => blobIn(content));

/** What a removal would leave to expire. */
async function* historyOf(hub: Hub, { team, id }: Member): Erasables {
  for await (const { value: check } of scan(hub.store, checksIn(team), startingWith(`${id}/`)))
    yield* allRows(hub, runsOf(refOf(check)), ({ report }) => blobIn(report));
  yield* notificationRows(hub, team, id);
}

async function* rowsOfTeam(hub: Hub, team: string): Erasables {
  yield* directiveRowsOf(hub, team);
  yield* fileRowsOf(hub, team);
  yield* notificationRows(hub, team, OWNER_ID);
  const partitions = [approvalsIn, pendingIn, settingsIn, failuresIn, problemsIn].map(
    (of): Rows<unknown> => of(team),
  );
  for (const partition of partitions) yield* allRows(hub, partition);
  yield* allRows(hub, deadJobs, undefined, startingWith(`${team}/`));
  yield { key: sharingKey({ team, id: OWNER_ID }) };
  yield { key: slotsKey(team) };
  yield { key: writtenKey(team) };
}

/** True if there was none left. */
async function removeMembers(job: JobRun<Progress>): Promise<boolean> {
  const members = await readValues(job.hub.store, membersById(job.params.team));
  for (const member of members) {
    if (!job.hasTimeLeft() || !(await erase(job, historyOf(job.hub, member)))) break;
    await job.step((tx) => deleteMember(tx, member));
  }
  return members.length === 0;
}

const isCleaningUp = ({ hub, params: { team } }: JobRun<Progress>, { kind, params, dueAtMs }: Job): boolean =>
  params.team === team && kind !== eraseTeam.name && (dueAtMs <= hub.clock.nowMs() || 'eventId' in params);

async function isAnyCleanUpDue(job: JobRun<Progress>): Promise<boolean> {
  const due = await dueJobs(await withEveryShardUsed(job.hub), job.hub.clock.nowMs());
  return due.some((other) => isCleaningUp(job, other));
}

/**
 * Deletes the team's timers that name a slug, which is made from a title. Other timers hold only ids, and some still
 * have a blob to delete. Returns where to go on, or undefined if a job of the team has yet to clean up.
 */
async function lookOverJobs(job: JobRun<Progress>, shards: number): Promise<Progress | undefined> {
  const { team } = job.params;
  let { shard = 0, after } = job.params;
  while (shard < shards && job.hasTimeLeft()) {
    const page = await job.hub.store.query(jobsIn(shard), { after, limit: JOBS_PER_PAGE });
    const jobs = page.rows.map(({ value }) => value);
    if (jobs.some((other) => isCleaningUp(job, other))) return undefined;
    const named = jobs.filter(({ params }) => params.team === team && params.slug);
    if (named.length > 0)
      await job.step((tx) => {
        for (const timer of named) tx.delete(jobKey(timer));
      });
    after = page.next;
    if (after === undefined) shard++;
    await nextTurn();
  }
  return { team, shard, after };
}

export const teamErasure: JobHandler = handleJob(eraseTeam, async (job) => {
  const { hub, params, finish } = job;
  const { team } = params;
  const startOver = (): Promise<void> =>
    finish((tx) => requestJob(tx, eraseTeam, { team }, tx.nowMs + WAIT_MS));
  // The first run never ends the work, since requests may write to the team until WAIT_MS has passed.
  if (params.shard === undefined && (!(await removeMembers(job)) || job.dueAtMs === 0)) return startOver();
  const { jobShards } = await withEveryShardUsed(hub);
  const progress = await lookOverJobs(job, jobShards);
  // A job that ended meanwhile may have requested another, in a page that was already read.
  if (!progress || (await isAnyCleanUpDue(job))) return startOver();
  const isErased = progress.shard === jobShards && (await erase(job, rowsOfTeam(hub, team)));
  await finish(async (tx) => {
    if (!isErased) return requestJob(tx, eraseTeam, progress);
    const deletion = await tx.get(deletionKey(team));
    if (deletion) tx.put(deletionKey(team), { ...deletion, isErased: true });
  });
});
