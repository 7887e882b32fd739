// Delivers a broadcast or a notice in several commits, since one cannot write to every inbox.

import { type Member, membersById } from '../../../kernel/identity/member.ts';
import { handleJob, type JobHandler } from '../../../kernel/jobs/handler.ts';
import { cancelJob, requestJob } from '../../../kernel/jobs/job.ts';
import { transact } from '../../../kernel/transactions/transact.ts';
import type { Transaction } from '../../../kernel/transactions/transaction.ts';
import { SECOND_MS } from '../../../platform/clock.ts';
import type { Hub } from '../../../platform/hub.ts';
import { rows } from '../../../platform/rows.ts';
import type { Key } from '../../../platform/store.ts';
import { type LogEntry, type OutboxEntry, tailKey } from '../boxes.ts';
import { append, nextId } from '../inbox/append.ts';
import { continueSpread } from '../job-kinds.ts';

const BYTES_PER_COMMIT = 2_500_000;
const ROWS_PER_COPY = 4;
const ROWS_PER_STEP = 4;
/** How many steps the sender waits for, so that its next message does not overtake this one. */
const STEPS_AT_ONCE = 16;
const TAKE_OVER_AFTER_MS = 5 * SECOND_MS;

export type Copy = Omit<LogEntry, 'id' | 'prev'>;

/** A message on its way to more inboxes than one commit can write. */
interface Spread {
  copy: Copy;
  waitingIds: string[];
  takeOverAtMs: number;
  /** Where the id of each copy is noted. */
  original?: Key<OutboxEntry>;
}

type SpreadName = { team: string; spreadId: string };

const spreadKey = ({ team, spreadId }: SpreadName): Key<Spread> =>
  rows<Spread>('mail', 'spread', team).at(spreadId);

/** How many of the recipients, from the first on, fit in `room` rows. It reads their tails. */
export async function countFitting(
  tx: Transaction,
  recipients: readonly Member[],
  copy: Copy,
  room: number,
): Promise<number> {
  const most = Math.min(room / 2, BYTES_PER_COMMIT / Buffer.byteLength(JSON.stringify(copy)));
  const candidates = recipients.slice(0, Math.max(0, most));
  const tails = await tx.getMany(candidates.map(tailKey));
  let rowCount = 0;
  return candidates.filter((member, index) => {
    const sparedRows = Number(member.checkedSinceMs === undefined) + Number(!tails[index]?.hasWebhook);
    rowCount += ROWS_PER_COPY - sparedRows;
    return rowCount <= room;
  }).length;
}

/** Delivers one commit's worth of copies. True once none is left. */
async function step(tx: Transaction, name: SpreadName): Promise<boolean> {
  const spread = await tx.get(spreadKey(name));
  if (!spread) return true;
  const { copy, waitingIds } = spread;
  const room = tx.room - ROWS_PER_STEP;
  const nextIds = waitingIds.slice(0, room / 2);
  const [found, original] = await Promise.all([
    tx.getMany(nextIds.map((id) => membersById(name.team).at(id))),
    spread.original && tx.get(spread.original),
  ]);
  const present = found.filter((member) => member !== undefined);
  const fitting = await countFitting(tx, present, copy, room);
  const copies = { ...original?.copies };
  const recipients = present.slice(0, fitting);
  // FCP gives a notice one id for everyone.
  const sharedId =
    !spread.original && recipients[0] ? await nextId(tx, recipients[0], copy, recipients) : undefined;
  for (const member of recipients) {
    const id = sharedId ?? (await nextId(tx, member, copy));
    await append(tx, member, { ...copy, id });
    copies[member.id] = id;
  }
  if (original && spread.original) tx.put(spread.original, { ...original, copies });
  const left = [...present.slice(fitting).map(({ id }) => id), ...waitingIds.slice(nextIds.length)];
  if (left.length > 0) {
    tx.put(spreadKey(name), { ...spread, waitingIds: left });
    return false;
  }
  tx.delete(spreadKey(name));
  cancelJob(tx, continueSpread, name, spread.takeOverAtMs);
  return true;
}

async function takeFirstSteps(hub: Hub, name: SpreadName): Promise<void> {
  for (let steps = 0; steps < STEPS_AT_ONCE; steps++)
    if (await transact(hub, (tx) => step(tx, name), `spread/${name.team}`)) return;
}

/** Promises each recipient a copy. A job delivers what this process does not. */
export function startSpread(
  tx: Transaction,
  team: string,
  recipients: readonly Member[],
  message: Pick<Spread, 'copy' | 'original'>,
): void {
  const name = { team, spreadId: tx.hub.random.id() };
  const takeOverAtMs = tx.nowMs + TAKE_OVER_AFTER_MS;
  tx.put(spreadKey(name), { ...message, waitingIds: recipients.map(({ id }) => id), takeOverAtMs });
  requestJob(tx, continueSpread, name, takeOverAtMs);
  tx.afterCommit(() => takeFirstSteps(tx.hub, name));
}

export const spreading: JobHandler = handleJob(continueSpread, async (job) => {
  while (job.hasTimeLeft()) if (await job.step((tx) => step(tx, job.params))) return;
  await job.finish((tx) => requestJob(tx, continueSpread, job.params));
});
