// Nothing is queued for an agent until it has a runner, so its first one starts from the list of what needs it.

import { isDeepStrictEqual } from 'node:util';
import type { Member } from '../../kernel/identity/member.ts';
import type { MemberCall } from '../../kernel/operations/operation.ts';
import { CLOCK_SKEW_MS, SECOND_MS } from '../../platform/clock.ts';
import { readValues } from '../../platform/rows.ts';
import { watchStart } from '../needs/watch-start.ts';
import { idsSince, type Notification, notificationsOf, saveNotification } from '../notify/notification.ts';
import { draft, type Message } from '../notify/notify.ts';
import { enqueue } from './calling.ts';
import { MAX_PER_RUN, WAITING_REASON } from './queue.ts';
import { changeRunner, isWithin, readRunner } from './runner.ts';

/** A send that is under way at the first look may not yet know of the runner. By this time it has landed. */
const SECOND_LOOK_MS = 5 * SECOND_MS;
const MAX_HISTORY_READ = 500;

async function queueAll({ tx }: MemberCall, agent: Member, messages: readonly Message[]): Promise<void> {
  for (const message of messages.slice(0, MAX_PER_RUN)) {
    const notification = { ...(await draft(tx, agent, message)), isQueued: true, reason: WAITING_REASON };
    saveNotification(tx, agent, notification);
    await enqueue(tx, agent, notification);
  }
}

export async function pickUpWaiting(call: MemberCall, agent: Member): Promise<void> {
  await queueAll(call, agent, (await watchStart(call, agent)) as Message[]);
  await changeRunner(call.tx, agent, { pickedUpAtMs: call.tx.nowMs });
}

/** A message with no need of its own counts mail or inbox files, which a check's report also tells of. */
const tellsOf = ({ type, need }: Message, told: Notification): boolean =>
  need ? isDeepStrictEqual(need.key, told.need?.key) : told.type === type || told.type === 'check.report';

/**
 * The second look, once it is due: queues what still needs the agent, and has had no notification since the
 * first. Returns when the runner should ask again, if it should.
 */
export async function lookAgain(call: MemberCall, agent: Member): Promise<number | undefined> {
  const { tx } = call;
  const { pickedUpAtMs } = await readRunner(tx, agent);
  if (pickedUpAtMs === undefined) return undefined;
  if (isWithin(SECOND_LOOK_MS, pickedUpAtMs, tx.nowMs)) return pickedUpAtMs + SECOND_LOOK_MS;
  const range = { ...idsSince(pickedUpAtMs - CLOCK_SKEW_MS), limit: MAX_HISTORY_READ };
  const [waiting, history] = await Promise.all([
    watchStart(call, agent) as Promise<Message[]>,
    readValues(call.hub.store, notificationsOf(agent), range),
  ]);
  const missed = waiting.filter((message) => !history.some((told) => tellsOf(message, told)));
  if (history.length < MAX_HISTORY_READ) await queueAll(call, agent, missed);
  await changeRunner(tx, agent, { pickedUpAtMs: undefined });
  return tx.nowMs;
}
