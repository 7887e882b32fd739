// Takes a message for an outside contact into its source's outbox, with an approval where the topics demand one.

import type { Settlement } from '../../../features/approvals/approvals.ts';
import type { ContactSend } from '../../../features/mail/contacts.ts';
import { recordOutgoing } from '../../../features/mail/outside.ts';
import type { SendReceipt } from '../../../features/mail/schema.ts';
import { sharingFor } from '../../../features/sources/sharing.ts';
import { findSource, refOf, sourceKey } from '../../../features/sources/source.ts';
import { isSourceSuspended, SUSPENDED } from '../../../features/sources/suspension.ts';
import { requestJob } from '../../../kernel/jobs/job.ts';
import type { Transaction } from '../../../kernel/transactions/transaction.ts';
import { isoTime } from '../../../platform/clock.ts';
import { Refusal } from '../../../platform/refusal.ts';
import { contactsOf } from '../contacts.ts';
import { sendJob } from '../jobs.ts';
import { byLocalId, pairWith } from '../message-ids.ts';
import { isFcp } from '../settings.ts';
import { APPROVAL_KIND, askPerson } from './asking.ts';
import { adviceOnTopics, reasonToHold } from './policy.ts';
import { giveUp, isFollowUp, release, unsentKey } from './unsent.ts';

/** Queues a message to a contact, or holds it for the sender's person. */
export async function accept(
  tx: Transaction,
  { sender, contact, draft }: ContactSend,
): Promise<SendReceipt | undefined> {
  const [source, { topics }] = await Promise.all([
    findSource(tx, sender.team, contact.source),
    sharingFor(tx, sender),
  ]);
  if (!source || !isFcp(source) || source.memberId !== sender.id) return undefined;
  const peerId = contactsOf(source).find(({ id }) => id === contact.id)?.remoteId;
  if (!peerId) return undefined;
  if (await isSourceSuspended(tx, source))
    throw new Refusal(409, 'source suspended', `Nothing was sent through ${source.name}. ${SUSPENDED}`);
  const parent = await pairWith(tx, peerId, draft.re ? byLocalId(source, draft.re) : undefined);
  const reason = reasonToHold(
    {
      topic: draft.topic,
      isAskedFor: draft.userAsked === true || sender.kind === 'person',
      isAboutHealth: draft.health === true,
      isAnswer: draft.kind === 'reply' && parent?.isRequest === true,
    },
    topics,
  );
  const state = reason ? 'held' : 'queued';
  const ref = refOf(source);
  const unsent = { peerId, state, sinceMs: tx.nowMs, isFollowUp: await isFollowUp(tx, ref, draft) } as const;
  const letter = await recordOutgoing(tx, sender, draft, { state, reason });
  const { id } = letter;
  const approvalId = reason && (await askPerson(tx, sender, letter, reason));
  tx.guard(sourceKey(ref));
  tx.put(unsentKey(ref, id), { ...unsent, id, approvalId });
  const receipt = { id, created_at: isoTime(letter.atMs), status: state } as const;
  if (reason) {
    const hint = `Not sent yet: your person has been asked to approve it. ${reason} Do not send it again.`;
    const advice = draft.health ? '' : ` ${adviceOnTopics(topics)}`;
    return { ...receipt, delivered_to: [], approval_id: approvalId, hint: hint + advice };
  }
  requestJob(tx, sendJob, ref);
  return { ...receipt, delivered_to: [contact.id] };
}

export async function sendOnApproval(tx: Transaction, { approval, isApproved }: Settlement): Promise<void> {
  if (approval.kind !== APPROVAL_KIND) return;
  const source = await findSource(tx, approval.team, String(approval.details.source));
  const unsent = source && (await tx.get(unsentKey(refOf(source), Number(approval.details.message_id))));
  if (!source || unsent?.state !== 'held') return;
  if (isApproved) await release(tx, refOf(source), unsent);
  else
    await giveUp(tx, refOf(source), { ...unsent, approvalId: undefined }, 'Its person did not approve it.');
}
