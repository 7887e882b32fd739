// A member can ask for a notification of each message, as with FCP's webhook.

import { type Member, recentMember } from '../../../kernel/identity/member.ts';
import { handleJob, type JobHandler } from '../../../kernel/jobs/handler.ts';
import { type JobKind, requestJob } from '../../../kernel/jobs/job.ts';
import type { Transaction } from '../../../kernel/transactions/transaction.ts';
import type { Key } from '../../../platform/store.ts';
import { EACH_MESSAGE } from '../../notify/can-wake.ts';
import { runDelivery } from '../../notify/deliver.ts';
import {
  type CopyParams,
  deliverNotification,
  idFor,
  type Notification,
  notificationsOf,
  paramsOf,
} from '../../notify/notification.ts';
import { draft } from '../../notify/notify.ts';
import type { Recipient } from '../../notify/recipient.ts';
import type { TargetKind } from '../../notify/target-kind.ts';
import { EMPTY_TAIL, logKey, type Mailbox, readerKey, tailKey } from '../boxes.ts';
import type { Letter } from '../letter.ts';

type Pushed = Pick<Letter, 'id' | 'atMs'>;

type PushParams = CopyParams &
  Pick<Notification, 'createdAtMs' | 'assignedAtMs' | 'isFromAgent'> & { messageId: number };

/** The first try, under the same lock as any later one. */
const firstPush: JobKind<PushParams> = { ...deliverNotification, name: 'mail.first-push' };

export const pushKey = (box: Mailbox, { id, atMs }: Pushed): Key<Notification> =>
  notificationsOf(box).at(idFor(String(id), atMs));

export async function setPushing(tx: Transaction, box: Mailbox, isPushing: boolean): Promise<void> {
  const tail = (await tx.get(tailKey(box))) ?? EMPTY_TAIL;
  if (isPushing !== !!tail.hasWebhook) tx.put(tailKey(box), { ...tail, hasWebhook: isPushing || undefined });
}

/** One row. The job makes the notification, which is then written once, with its outcome. */
export async function pushMessage(tx: Transaction, to: Member, letter: Letter): Promise<void> {
  const { id, fromId } = letter;
  const sender = fromId ? await recentMember(tx.hub, to.team, fromId) : undefined;
  requestJob(tx, firstPush, {
    ...paramsOf(to, pushKey(to, letter).sort),
    messageId: id,
    createdAtMs: tx.nowMs,
    assignedAtMs: to.assignedAtMs,
    isFromAgent: fromId !== null && sender?.kind !== 'person',
  });
}

/** It holds only the message's id, so erasing the message erases its text. */
async function draftPush(reads: Transaction, to: Recipient, params: PushParams): Promise<Notification> {
  const { id, messageId, createdAtMs, assignedAtMs, isFromAgent } = params;
  const [key, subject] = [readerKey(to), logKey(to, messageId)];
  // The delivery asks for the reader's row next, so both come in one round trip.
  const [letter] = await Promise.all([reads.get(subject), reads.get(key)]);
  const notification = await draft(reads, to, {
    type: EACH_MESSAGE,
    data: { message_id: messageId },
    text: `Message ${messageId}${letter ? ` from ${letter.fromName}` : ''}`,
    need: {
      key,
      until: { path: ['acked', 'id'], atLeast: messageId },
      subject,
      reason: 'The message had been acknowledged or erased.',
    },
  });
  return { ...notification, id, createdAtMs, assignedAtMs, isOptIn: true, isFromAgent };
}

export const pushing = (kinds: readonly TargetKind[]): JobHandler =>
  handleJob(firstPush, (job) => runDelivery(kinds, job, (reads, to) => draftPush(reads, to, job.params)));
