// The upkeep of the search index of each log and outbox.

import { type Subscriber, subscribe } from '../../../kernel/events/events.ts';
import { storeUpgraded } from '../../../kernel/events/store-upgraded.ts';
import { membersById } from '../../../kernel/identity/member.ts';
import { handleJob, type JobHandler, type JobRun } from '../../../kernel/jobs/handler.ts';
import { requestJob } from '../../../kernel/jobs/job.ts';
import { updateIndex } from '../../../kernel/search/indexing.ts';
import type { IndexScope } from '../../../kernel/search/request.ts';
import { dropSegments, readSegments } from '../../../kernel/search/segments.ts';
import { readRows, readValue, readValues } from '../../../platform/rows.ts';
import { logOf, type Mailbox, outboxOf } from '../boxes.ts';
import { indexMailbox } from '../job-kinds.ts';
import { searchableMail } from './search-text.ts';

/** False if the time ran out. */
async function bringUpToDate(job: JobRun, box: Mailbox, scope: IndexScope | 'drop-outbox'): Promise<boolean> {
  const { hub } = job;
  if (!(await readValue(hub.store, membersById(box.team).at(box.id)))) return true;
  if (scope === 'drop-outbox') return dropSegments(job, outboxOf(box));
  return (
    (await updateIndex(job, searchableMail(hub, logOf(box)), scope)) &&
    updateIndex(job, searchableMail(hub, outboxOf(box)), scope)
  );
}

/** One mailbox after another, so that a large team does not fill the worker that also keeps the timers. */
async function indexNextMailbox(job: JobRun, team: string, after?: string): Promise<void> {
  const [next] = await readValues(job.hub.store, membersById(team), { after, limit: 1 });
  if (next)
    await job.finish((tx) =>
      requestJob(tx, indexMailbox, { team, memberId: next.id, scope: 'all', goesOn: true }),
    );
}

export const mailboxIndexing: JobHandler = handleJob(indexMailbox, async (job) => {
  const { team, memberId, scope, goesOn } = job.params;
  if (!(await bringUpToDate(job, { team, id: memberId }, scope)))
    await job.finish((tx) => requestJob(tx, indexMailbox, job.params));
  else if (goesOn) await indexNextMailbox(job, team, memberId);
});

export const earlierMailIndexing: Subscriber = subscribe(storeUpgraded, 'mail-index', (job) =>
  indexNextMailbox(job, job.params.team),
);

/** Drops the segments that know of messages deleted from the start of a log. False if the time ran out. */
export async function forgetPurged(job: JobRun, box: Mailbox): Promise<boolean> {
  if ((await readSegments(job.hub, logOf(box))).length === 0) return true;
  const [oldest] = await readRows(job.hub.store, logOf(box), { limit: 1 });
  return dropSegments(job, logOf(box), ({ first }) => !oldest || first < oldest.sort);
}

/** Drops the segment that knows of a message in an outbox. False if the time ran out. */
export const forgetSent = (job: JobRun, box: Mailbox, sort: string): Promise<boolean> =>
  dropSegments(job, outboxOf(box), ({ first, last }) => first <= sort && sort <= last);
