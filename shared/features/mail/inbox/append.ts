// Gives a message its id, and puts it in its recipient's log.

import { checkArrivals, noteArrival } from '../../../kernel/identity/arrivals.ts';
import type { Member } from '../../../kernel/identity/member.ts';
import { requestJob } from '../../../kernel/jobs/job.ts';
import { tellOfMail } from '../../../kernel/push/push.ts';
import { requestIndexing, SEGMENT_ROWS } from '../../../kernel/search/request.ts';
import type { Transaction } from '../../../kernel/transactions/transaction.ts';
import { sortable } from '../../../platform/rows.ts';
import { type Key, SHOWN_WITHIN_MS } from '../../../platform/store.ts';
import { UNREAD_GRACE_MS } from '../../needs/unattended.ts';
import {
  EMPTY_TAIL,
  type LogEntry,
  logKey,
  type Mailbox,
  positionAfter,
  type Tail,
  tailKey,
  threadLinks,
} from '../boxes.ts';
import { holdFiles } from '../files/file.ts';
import { indexMailbox } from '../job-kinds.ts';
import { type Draft, isHubNotice, type Letter } from '../letter.ts';
import { isRequest, trackRequests } from '../requests/request.ts';
import { BURST_MS, burstEndMs } from '../wake/bursts.ts';
import { pushMessage } from '../wake/push.ts';

export const SLOTS = 4096;

type Unplaced = Omit<LogEntry, 'prev'>;

/** The first number above `floor` that equals `slot` modulo 4096. No two members share a slot. */
export function idAbove(floor: number, slot: number): number {
  const id = floor - (floor % SLOTS) + slot;
  return id > floor ? id : id + SLOTS;
}

export async function readTail(tx: Transaction, box: Mailbox): Promise<Tail> {
  return (await tx.get(tailKey(box))) ?? EMPTY_TAIL;
}

function idAfter(tx: Transaction, owner: Member, draft: Draft, highestId: number): number {
  // A thread is read in the order of its ids. Only a `re` that named a real message is trusted.
  const parentId = draft.threadId === undefined ? 0 : (draft.re ?? 0);
  return idAbove(Math.max(tx.nowMs * 1000, parentId, highestId), owner.slot);
}

/** An id in `owner`'s slot, above the time in microseconds and above all that these members have. */
export async function nextId(
  tx: Transaction,
  owner: Member,
  draft: Draft,
  others: readonly Member[] = [],
): Promise<number> {
  const tails = await Promise.all([owner, ...others].map((member) => readTail(tx, member)));
  return idAfter(tx, owner, draft, Math.max(...tails.map((tail) => tail.highestId)));
}

/** Uses up an id of the member's slot for a message that is not in its log. */
export async function reserveId(tx: Transaction, box: Mailbox, id: number): Promise<void> {
  const tail = await readTail(tx, box);
  if (id > tail.highestId) tx.put(tailKey(box), { ...tail, highestId: id });
}

/** Puts a letter at the end of a log, and wakes nobody. Returns the new tail. */
export function extendLog(tx: Transaction, box: Mailbox, tail: Tail, letter: Unplaced): Tail {
  // Node 20 gives an object a new shape each time that a field is added after a spread, which slows every send.
  const entry = Object.assign({}, letter, { prev: tail.end });
  const extended = { ...tail, end: positionAfter(entry), highestId: Math.max(tail.highestId, letter.id) };
  tx.put(logKey(box, letter.id), entry);
  tx.put(tailKey(box), extended);
  if (extended.end.count % SEGMENT_ROWS === 0)
    requestIndexing(
      tx,
      indexMailbox,
      { team: box.team, memberId: box.id, scope: 'batch' },
      tx.nowMs + SHOWN_WITHIN_MS,
    );
  return extended;
}

/** Spares a check that would only put itself off. It reads nothing unless other mail has just come. */
async function checkTimeFor(tx: Transaction, recipient: Member, { end }: Tail): Promise<number | undefined> {
  const lastAtMs = end.id / 1000;
  const mayBeBurst = recipient.checkedSinceMs !== undefined && tx.nowMs - lastAtMs < 2 * BURST_MS;
  return mayBeBurst ? burstEndMs(tx, recipient) : undefined;
}

async function wake(
  tx: Transaction,
  recipient: Member,
  { hasWebhook }: Tail,
  letter: Letter,
  checkAtMs?: number,
): Promise<void> {
  tellOfMail(tx, recipient);
  if (!isHubNotice(letter)) noteArrival(tx, recipient, checkAtMs);
  if (hasWebhook && letter.fromId !== recipient.id) await pushMessage(tx, recipient, letter);
}

export async function append(tx: Transaction, recipient: Member, letter: Unplaced): Promise<void> {
  const tail = extendLog(tx, recipient, await readTail(tx, recipient), letter);
  await wake(tx, recipient, tail, letter);
}

export function linkToThread(
  tx: Transaction,
  team: string,
  key: Key<Letter>,
  { id, threadId }: Letter,
): void {
  if (threadId !== undefined) tx.put(threadLinks(team, threadId).at(sortable(id)), key);
}

/** Makes the row at `key` the one that keeps the letter's files and stands for it in its thread. */
export async function anchor(tx: Transaction, team: string, key: Key<Letter>, letter: Letter): Promise<void> {
  linkToThread(tx, team, key, letter);
  if (letter.attachments) await holdFiles(tx, letter.attachments);
}

/** If nothing wakes an agent, its check tells its person of outside mail, and of a request that lies unread. */
function tellPersonIfUnwakeable(
  tx: Transaction,
  { team, id, kind, isNotifiable }: Member,
  letter: Letter,
): void {
  if (kind !== 'agent' || isNotifiable) return;
  if (letter.source) requestJob(tx, checkArrivals, { team, memberId: id });
  else if (isRequest(letter) && letter.fromId !== id)
    requestJob(tx, checkArrivals, { team, memberId: id }, letter.atMs + UNREAD_GRACE_MS);
}

export async function announceArrival(
  tx: Transaction,
  recipient: Member,
  tail: Tail,
  letter: Letter,
  checkAtMs?: number,
): Promise<void> {
  await wake(tx, recipient, tail, letter, checkAtMs);
  tellPersonIfUnwakeable(tx, recipient, letter);
}

/** Delivers a message that has one recipient. A quiet one wakes nobody until `announceArrival`. */
export async function deliver(
  tx: Transaction,
  recipient: Member,
  draft: Draft,
  isQuiet = false,
): Promise<Letter> {
  const tail = await readTail(tx, recipient);
  const letter = Object.assign({}, draft, { id: idAfter(tx, recipient, draft, tail.highestId) });
  const parties = letter.source || !letter.fromId ? [recipient.id] : [recipient.id, letter.fromId];
  extendLog(tx, recipient, tail, letter);
  if (!isQuiet) await announceArrival(tx, recipient, tail, letter, await checkTimeFor(tx, recipient, tail));
  await anchor(tx, recipient.team, logKey(recipient, letter.id), letter);
  // What another server broadcast is, on this hub, a matter for its one recipient.
  await trackRequests(
    tx,
    recipient.team,
    { ...letter, toId: recipient.id },
    { parties, askerId: parties[1] },
  );
  return letter;
}
