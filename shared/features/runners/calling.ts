// Calls a runner when there is work, and tells the person if none comes.

import { type Member, membersById } from '../../kernel/identity/member.ts';
import { handleJob, type JobHandler } from '../../kernel/jobs/handler.ts';
import { type JobKind, requestTimer } from '../../kernel/jobs/job.ts';
import { tellToLook } from '../../kernel/push/push.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { MINUTE_MS } from '../../platform/clock.ts';
import { UNREAD_GRACE_MS } from '../needs/unattended.ts';
import type { Notification } from '../notify/notification.ts';
import { endProblem, forgetProblem, raiseProblem } from '../notify/problems.ts';
import type { Address } from '../notify/recipient.ts';
import { putInQueue, requestEmptying, takeBatch } from './queue.ts';
import { changeRunner, isLookRecorded, isPresent, liveLease, readRunner, runnerKey } from './runner.ts';

const ABSENCE_PROBLEM = 'runner/absent';
/** Times are rounded up to this, so that a busy agent's requests are one job. */
const STEP_MS = 5 * MINUTE_MS;

const checkAbsence: JobKind<{ team: string; memberId: string }> = {
  name: 'runner.absence',
  worker: 'deliver',
};

function requestAbsenceCheck(tx: Transaction, { team, id }: Address): Promise<void> {
  const atMs = Math.ceil((tx.nowMs + UNREAD_GRACE_MS) / STEP_MS) * STEP_MS;
  return requestTimer(tx, checkAbsence, { team, memberId: id }, atMs);
}

export async function enqueue(tx: Transaction, to: Address, notification: Notification): Promise<void> {
  putInQueue(tx, to, notification);
  tellToLook(tx, to);
  await requestAbsenceCheck(tx, to);
}

/** Call it whenever a runner that stays asks for work. */
export async function noteLook(tx: Transaction, agent: Member): Promise<void> {
  const runner = await readRunner(tx, agent);
  if (isLookRecorded(runner, tx.nowMs)) return;
  await changeRunner(tx, agent, { seenAtMs: tx.nowMs, hasLeft: undefined });
  if (!isPresent(runner, tx.nowMs)) await endProblem(tx, agent, ABSENCE_PROBLEM);
}

/** Joins the commit that takes the agent's target away. */
export async function dismissRunners(tx: Transaction, agent: Address): Promise<void> {
  requestEmptying(tx, agent);
  tellToLook(tx, agent);
  if (await tx.get(runnerKey(agent))) await changeRunner(tx, agent, { seenAtMs: undefined });
  await forgetProblem(tx, agent, ABSENCE_PROBLEM);
}

export const absenceCheck: JobHandler = handleJob(checkAbsence, ({ params: { team, memberId }, finish }) =>
  finish(async (tx) => {
    const [member, runner] = await Promise.all([
      tx.get(membersById(team).at(memberId)),
      tx.get(runnerKey({ team, id: memberId })),
    ]);
    // Whoever only ever runs it once, as from cron, means work to wait.
    if (!member || runner?.seenAtMs === undefined) return;
    const { ids, wasQueued } = await takeBatch(tx, member);
    if (!wasQueued) return;
    if (ids.length === 0 || isPresent(runner, tx.nowMs) || liveLease(runner, tx.nowMs))
      return requestAbsenceCheck(tx, member);
    tx.guard(runnerKey(member));
    await raiseProblem(tx, {
      member,
      key: ABSENCE_PROBLEM,
      to: 'person',
      text: `Work waits for ${member.name}, but nothing is there to start it. Start \`mailroom run\` or \`mailroom watch\` on its machine.`,
      settledBy: 'It ends when its runner is back, or is removed.',
    });
  }),
);
