// Gathers a storm of deliveries into few wake-ups. Each is still in the inbox at once.

import { logKey } from '../../features/mail/boxes.ts';
import { announceArrival, readTail } from '../../features/mail/inbox/append.ts';
import type { Source, SourceRef } from '../../features/sources/source.ts';
import { type Member, membersById } from '../../kernel/identity/member.ts';
import { handleJob, type JobHandler } from '../../kernel/jobs/handler.ts';
import { type JobKind, requestJob } from '../../kernel/jobs/job.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { isAhead, MINUTE_MS } from '../../platform/clock.ts';
import { rows } from '../../platform/rows.ts';
import type { Key } from '../../platform/store.ts';

const CALM_PER_MINUTE = 10;
const STORM_PERIOD_MS = 5 * MINUTE_MS;

/** The deliveries of one period: a minute, or five while a storm goes on. */
export interface Period {
  startMs: number;
  endMs: number;
  count: number;
  directives: number;
  /** The period is one turn of each one's wake budget. */
  recipientIds?: string[];
}

export const periodKey = ({ id }: Source): Key<Period> =>
  rows<Period>('checkpoints', 'hook-period', id).at('period');

const isBusy = ({ startMs, endMs, count }: Period): boolean =>
  count > (CALM_PER_MINUTE * (endMs - startMs)) / MINUTE_MS;

export const isStorm = (period: Period): boolean =>
  period.endMs - period.startMs > MINUTE_MS || isBusy(period);

/** The period with one more delivery in it. */
export function periodAfter(last: Period | undefined, nowMs: number): Period {
  const recent = last && !isAhead(last.startMs, nowMs) && nowMs < last.endMs + MINUTE_MS ? last : undefined;
  if (recent && nowMs < recent.endMs) return { ...recent, count: recent.count + 1 };
  const lengthMs = recent && isBusy(recent) ? STORM_PERIOD_MS : MINUTE_MS;
  return { startMs: nowMs, endMs: nowMs + lengthMs, count: 1, directives: 0 };
}

/** `memberId` is who got the mail, which a rule can make another than the source's member. */
const announceJob: JobKind<SourceRef> = { name: 'hook.announce', worker: 'scheduled-check', isDelay: true };

const newestKey = ({ sourceId, memberId }: SourceRef): Key<number> =>
  rows<number>('checkpoints', 'hook-unannounced', sourceId).at(memberId);

/** One wake-up at the period's end stands for all of its mail. */
export function announceLater(
  tx: Transaction,
  source: Source,
  to: Member,
  messageId: number,
  period: Period,
): void {
  const ref = { team: to.team, memberId: to.id, sourceId: source.id };
  tx.put(newestKey(ref), messageId);
  requestJob(tx, announceJob, ref, period.endMs);
}

export const announcing: JobHandler = handleJob(announceJob, ({ params: ref, finish }) =>
  finish(async (tx) => {
    const [id, member] = await Promise.all([
      tx.get(newestKey(ref)),
      tx.get(membersById(ref.team).at(ref.memberId)),
    ]);
    if (id === undefined) return;
    tx.delete(newestKey(ref));
    const letter = member && (await tx.get(logKey(member, id)));
    if (member && letter) await announceArrival(tx, member, await readTail(tx, member), letter);
  }),
);
