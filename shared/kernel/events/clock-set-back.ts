// Notices that the clock was ahead and has been set back, and has everything go on from the true time.

import { HOUR_MS, isAhead, isoTime, MINUTE_MS } from '../../platform/clock.ts';
import { type Hub, perHub } from '../../platform/hub.ts';
import { messageOf } from '../../platform/log.ts';
import { readValues, rows } from '../../platform/rows.ts';
import { handleJob, type JobHandler } from '../jobs/handler.ts';
import { type Job, type JobKind, jobKey, jobsIn, putJob, requestJob, retryAtMs } from '../jobs/job.ts';
import { withEveryShardUsed } from '../jobs/shards.ts';
import { shardsOf } from '../jobs/sweep.ts';
import { transact } from '../transactions/transact.ts';
import type { EventKind } from './events.ts';
import { publishToEveryTeam } from './every-team.ts';

/** For each team. Subscribers work out again whatever they planned from the wrong time. */
export const clockSetBack: EventKind<{ team: string }> = { name: 'clock.set-back' };

/** A smaller error can go unnoticed, and then makes a timer late by no more than itself. */
const NOTE_EVERY_MS = 5 * MINUTE_MS;
const ROWS_PER_COMMIT = 40;
const MAX_GAPS = 20;

export interface Period {
  fromMs: number;
  toMs: number;
}

export interface NotedTime {
  atMs: number;
  /** The latest periods of over an hour with no sweep: the hub was down, or its clock jumped. */
  gaps?: Period[];
  lastSetBack?: Period;
  /** What was stored while the clock was last ahead has a date in this period, unless that was past by then. */
  wrongDates?: Period;
}

export const notedTimeKey = rows<NotedTime>('jobs', 'clock').at('noted');

const moveJobs: JobKind<{ shard: number; after?: string }> = {
  name: 'clock.move-jobs',
  worker: 'remind-timer',
};

/** For a store in which no time was ever noted: the latest request among the jobs that lie furthest ahead. */
async function lastRequestMs(hub: Hub): Promise<number> {
  const furthest = { descending: true, limit: ROWS_PER_COMMIT };
  const jobs = await Promise.all(
    shardsOf(hub).map((shard) => readValues(hub.store, jobsIn(shard), furthest)),
  );
  return Math.max(0, ...jobs.flat().map((job) => job.requestedAtMs));
}

/** If the true time falls in a gap, nothing has a date between now and that gap's end. */
function wrongDatesOf(gaps: readonly Period[], lastMs: number, nowMs: number): Period {
  const gap = gaps.find(({ fromMs, toMs }) => fromMs <= nowMs && nowMs < toMs);
  const marginMs = 2 * NOTE_EVERY_MS;
  return { fromMs: gap ? gap.toMs - marginMs : nowMs, toMs: lastMs + marginMs };
}

const memoryOf = perHub(() => ({ notedAtMs: 0 }));

/** Part of each sweep, which must go on even if the store takes no writes. */
export async function noteTime(hub: Hub): Promise<void> {
  const [memory, nowMs] = [memoryOf(hub), hub.clock.nowMs()];
  if (nowMs < memory.notedAtMs + NOTE_EVERY_MS && !isAhead(memory.notedAtMs, nowMs)) return;
  await transact(hub, async (tx) => {
    const noted = await tx.get(notedTimeKey);
    const lastMs = noted?.atMs ?? (await lastRequestMs(hub));
    const [gaps, sinceLast] = [noted?.gaps ?? [], { fromMs: lastMs, toMs: tx.nowMs }];
    if (isAhead(lastMs, tx.nowMs)) {
      const wrongDates = wrongDatesOf(gaps, lastMs, tx.nowMs);
      tx.put(notedTimeKey, { atMs: tx.nowMs, lastSetBack: sinceLast, wrongDates });
      requestJob(tx, moveJobs, { shard: 0 });
      publishToEveryTeam(tx, clockSetBack);
      tx.afterCommit(() => hub.log('warn', 'The clock was set back', { from: isoTime(lastMs) }));
    } else {
      const latestGaps = tx.nowMs - lastMs > HOUR_MS ? [...gaps, sinceLast].slice(-MAX_GAPS) : gaps;
      tx.put(notedTimeKey, { ...noted, atMs: tx.nowMs, gaps: latestGaps });
    }
    tx.afterCommit(() => {
      memory.notedAtMs = nowMs;
    });
  }).catch((error) => hub.log('warn', 'The time could not be noted', { cause: messageOf(error) }));
}

/** A wait keeps its length. A time of the calendar stays, since only the job's feature can judge it. */
function trueDueMs(job: Job, nowMs: number): number {
  const { dueAtMs, requestedAtMs, isDelay, failures } = job;
  if (dueAtMs <= nowMs || !isAhead(requestedAtMs, nowMs)) return dueAtMs;
  if (isDelay || failures !== undefined) return retryAtMs(job, nowMs + Math.max(0, dueAtMs - requestedAtMs));
  return dueAtMs === requestedAtMs ? nowMs : dueAtMs;
}

export const clockJobs: JobHandler[] = [
  handleJob(moveJobs, async ({ hub, params: { shard, after }, finish }) => {
    const { jobShards } = await withEveryShardUsed(hub);
    const page = await hub.store.query(jobsIn(shard), { after, limit: ROWS_PER_COMMIT });
    await finish((tx) => {
      for (const row of page.rows) {
        const job = tx.adopt(jobKey(row.value), row);
        if (!job || trueDueMs(job, tx.nowMs) === job.dueAtMs) continue;
        tx.delete(jobKey(job));
        putJob(tx, { ...job, dueAtMs: trueDueMs(job, tx.nowMs) });
      }
      if (page.next) requestJob(tx, moveJobs, { shard, after: page.next });
      else if (shard + 1 < jobShards) requestJob(tx, moveJobs, { shard: shard + 1 });
    });
  }),
];
