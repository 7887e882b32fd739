import type { JobKind, JobParams } from '../../kernel/jobs/job.ts';
import { storeTextUntil } from '../../kernel/jobs/stored-text.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { dataAbout } from './envelope.ts';
import { priorityOf, type Traits } from './filters.ts';
import {
  type Content,
  deliverNotification,
  type Enclosure,
  HISTORY_MS,
  headlineOf,
  type Need,
  type Notification,
  newId,
  notificationsOf,
  OUTCOMES,
  type Outcome,
  queueNotification,
  saveNotification,
  schedule,
} from './notification.ts';
import { guardianOf, type Recipient, targetsTaking, traitsFor } from './recipient.ts';
import { type Share, shareOf } from './shared-urls.ts';

export type { Need, Outcome };

/** What a follow-up job is given, beside its own params. */
export type DeliveryEnd = { notification: string; outcome: Outcome };

export interface Message {
  type: string;
  /** `team`, `agent` and `context` are added. */
  data: object;
  /** Plain text, whose first line stands for it in lists. A phone shows it if `connectors/cards` has no words for its type. */
  text: string;
  /** The caller stores `value` there, in the same commit. */
  enclosure?: Enclosure & { value: { text: string } };
  need?: Need;
}

export interface Notice<P extends JobParams = JobParams> extends Message {
  /** Whom it concerns. */
  member: Recipient;
  /** Default: `member`. */
  to?: 'member' | 'person' | 'both';
  /** With `both`: it needs only the agent, so its person gets it only at a target that takes everything. */
  isRoutine?: boolean;
  /** In place of `need`, for the member's own copy. */
  memberNeed?: Need;
  /** A P0, which passes quiet hours. */
  isUrgent?: boolean;
  /** Another agent's action caused it, and no timer or person, so the wake budget applies. */
  isFromAgent?: boolean;
  /** Requested for each copy once it is delivered, dropped or has failed for good. */
  followUp?: { kind: JobKind<P & DeliveryEnd>; params: P };
}

export async function draft(tx: Transaction, about: Recipient, message: Message): Promise<Notification> {
  const json = JSON.stringify({ data: dataAbout(about, message.data), text: message.text } satisfies Content);
  const content = await storeTextUntil(tx, json, tx.nowMs + HISTORY_MS);
  const { enclosure } = message;
  const enclosed = enclosure ? JSON.stringify(enclosure.value) + enclosure.value.text : '';
  return {
    id: newId(tx.hub, tx.nowMs),
    type: message.type,
    priority: priorityOf(message),
    createdAtMs: tx.nowMs,
    headline: headlineOf(message.text),
    content,
    enclosure: enclosure && { key: enclosure.key, field: enclosure.field },
    sizeBytes: Buffer.byteLength(json + enclosed),
    need: message.need,
    assignedAtMs: about.kind === 'agent' ? about.assignedAtMs : undefined,
    outcome: 'pending',
    attempts: [],
  };
}

/** Of two recipients, one whose targets are all the other's too needs no copy. */
async function copiesFor(
  tx: Transaction,
  recipients: Recipient[],
  event: Traits,
): Promise<[Recipient, Share][]> {
  const copies: [Recipient, Share][] = [];
  for (const to of recipients) {
    const other = recipients.find(({ id }) => id !== to.id);
    const share = other ? await shareOf(tx, to, other, event) : {};
    if (share) copies.push([to, share]);
  }
  return copies;
}

async function guardianToTell(
  tx: Transaction,
  member: Recipient,
  event: Traits,
): Promise<Recipient | undefined> {
  const guardian = await guardianOf(tx, member);
  return event.isRoutine && (await targetsTaking(tx, guardian, event)).length === 0 ? undefined : guardian;
}

/**
 * Adds a notification to the commit: two rows for each recipient, and no read unless it is for
 * the person. Returns the id for `outcomeOf`, or undefined if there is nowhere to send it. What
 * cannot reach a person is still kept in their history.
 */
export async function notify<P extends JobParams>(
  tx: Transaction,
  notice: Notice<P>,
): Promise<string | undefined> {
  const { member, to = 'member', type, isRoutine, isUrgent, isFromAgent, followUp } = notice;
  const traits = { type, priority: priorityOf(notice), isRoutine };
  const guardian = to === 'member' ? undefined : await guardianToTell(tx, member, traits);
  const wanted =
    guardian && to === 'both' && guardian.id !== member.id ? [member, guardian] : [guardian ?? member];
  const copies = await copiesFor(
    tx,
    wanted.filter(({ isNotifiable }) => isNotifiable),
    traits,
  );
  if (copies.length === 0) {
    if (!guardian) return undefined;
    const reason = `No target is set for ${guardian.name}.`;
    saveNotification(tx, guardian, { ...(await draft(tx, member, notice)), outcome: 'nowhere', reason });
    return undefined;
  }
  const event = await draft(tx, member, notice);
  const reference = [event.id, ...copies.map(([{ id }]) => id)].join('.');
  for (const [recipient, share] of copies) {
    const copy: Notification = {
      ...event,
      ...traitsFor(recipient, traits),
      need: (recipient === member && notice.memberNeed) || event.need,
      isUrgent,
      isFromAgent: (isFromAgent && recipient.kind === 'agent') || undefined,
      ...share,
      followUp: followUp && {
        name: followUp.kind.name,
        worker: followUp.kind.worker,
        lock: followUp.kind.lockOn?.({ ...followUp.params, notification: reference, outcome: 'pending' }),
        params: { ...followUp.params, notification: reference },
      },
    };
    const isOnlyQueued = recipient.kind !== 'owner' && recipient.isOnlyQueued;
    schedule(tx, recipient, copy, isOnlyQueued ? queueNotification : deliverNotification);
  }
  return reference;
}

/** What became of a notification, in one read. It is `delivered` once either of its copies is. */
export async function outcomeOf(
  tx: Transaction,
  team: string,
  reference: string | undefined,
): Promise<{ outcome: Outcome; reason?: string; deliveredAtMs?: number }> {
  const [eventId = '', ...recipientIds] = reference?.split('.') ?? [];
  const copies = await tx.getMany(recipientIds.map((id) => notificationsOf({ team, id }).at(eventId)));
  const [best] = OUTCOMES.flatMap((outcome) => copies.filter((copy) => copy?.outcome === outcome));
  if (!best) return { outcome: 'nowhere' };
  const deliveredAtMs = best.attempts.find(({ error }) => !error)?.atMs;
  return { outcome: best.outcome, reason: best.reason, deliveredAtMs };
}
