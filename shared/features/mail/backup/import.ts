import * as z from 'zod';
import { listMembers, type Member, unknownMember } from '../../../kernel/identity/member.ts';
import { requestJob } from '../../../kernel/jobs/job.ts';
import { defineOperation, type TeamCall } from '../../../kernel/operations/operation.ts';
import type { Transaction } from '../../../kernel/transactions/transaction.ts';
import { DAY_MS } from '../../../platform/clock.ts';
import { rows, sortable } from '../../../platform/rows.ts';
import type { Key } from '../../../platform/store.ts';
import { together } from '../../../platform/together.ts';
import { logKey, type Mailbox, NEW_READER, type Outcome, outboxKey, readerKey } from '../boxes.ts';
import { MAX_ATTACHMENTS, requireUpload } from '../files/file.ts';
import type { Entry } from '../history/viewer.ts';
import { anchor, extendLog, nextId, readTail, reserveId } from '../inbox/append.ts';
import { indexMailbox } from '../job-kinds.ts';
import type { Letter } from '../letter.ts';
import { storeBody } from '../message.ts';
import { EVERYONE, saveRequest, trackRequests } from '../requests/request.ts';
import { mailLane } from '../sending/operations.ts';
import { type SavedMessage, savedMessageSchema } from './saved-message.ts';

const MAX_ROWS_TO_RESTORE_ONE = 10 + MAX_ATTACHMENTS;

type Roster = Map<string | null, Member>;

/** Marks an unread message that had to take a new id, so that a second import knows it. */
const renumberedKey = ({ team, id }: Mailbox, oldId: number): Key<true> =>
  rows<true>('mail', 'renumbered', team, id).at(sortable(oldId));
const placesOf = (box: Mailbox, id: number): Key[] => [
  logKey(box, id),
  outboxKey(box, id),
  renumberedKey(box, id),
];

/** Nothing here would send it, so a message that was on its way must not look as if it still is. */
function outcomeOf({ status, reason }: SavedMessage): Outcome | undefined {
  if (status === 'held') return { state: 'refused', reason: 'It was still held when the backup was made.' };
  if (status === 'queued')
    return { state: 'uncertain', reason: 'It was still queued when the backup was made.' };
  return status && { state: status, reason };
}

async function entryOf(call: TeamCall, roster: Roster, box: Member, saved: SavedMessage): Promise<Entry> {
  const { hub, tx } = call;
  const isOutgoing = saved.status !== undefined;
  const isFromMember = saved.from_agent_id !== null && (isOutgoing || !saved.source);
  const sender = isFromMember ? roster.get(saved.from_name) : undefined;
  const original =
    sender && saved.original_id ? await tx.get(outboxKey(sender, saved.original_id)) : undefined;
  const files = original ? [] : (saved.attachments ?? []);
  const attachments = await together(files.map(({ file_id }) => requireUpload(call, file_id)));
  const { body, stowedWeightBytes } = original ?? (await storeBody(hub, saved.body));
  const copies = saved.copies?.flatMap(({ name, id }) =>
    roster.has(name) ? [[roster.get(name)?.id, id]] : [],
  );
  return {
    id: saved.id,
    atMs: Date.parse(saved.stored_at),
    sentAtMs: saved.created_at === saved.stored_at ? undefined : Date.parse(saved.created_at),
    kind: saved.kind,
    body,
    stowedWeightBytes,
    fromId: sender?.id ?? saved.from_agent_id,
    fromName: saved.from_name,
    toId: !isOutgoing && saved.to_name === box.name ? box.id : saved.to_agent_id,
    toName: saved.to_name ?? undefined,
    re: saved.re ?? undefined,
    threadId: saved.thread_id === (saved.original_id ?? saved.id) ? undefined : saved.thread_id,
    attachments: attachments.length > 0 ? attachments : original?.attachments,
    lostAttachments: saved.lost_attachments,
    topic: saved.topic,
    userAsked: saved.user_asked,
    health: saved.health,
    source: saved.source,
    remoteId: saved.remote_id,
    originalId: original?.id,
    copies: copies && Object.fromEntries(copies),
    outcome: outcomeOf(saved),
  };
}

/**
 * Into an empty inbox everything goes back as it was. Behind newer mail the log cannot take it, so
 * what was acknowledged is filed as history, and what was not gets a new id at the end.
 */
async function place(
  tx: Transaction,
  box: Member,
  entry: Entry,
  state: SavedMessage['state'],
): Promise<{ key: Key<Letter>; letter: Letter }> {
  const [tail, reader = NEW_READER] = await Promise.all([readTail(tx, box), tx.get(readerKey(box))]);
  const { end } = tail;
  const isNext = entry.id > end.id;
  if (state === 'filed' || (state === 'acked' && !(isNext && reader.acked.id === end.id))) {
    tx.put(outboxKey(box, entry.id), entry);
    requestJob(tx, indexMailbox, { team: box.team, memberId: box.id, scope: 'drop-outbox' });
    await reserveId(tx, box, entry.id);
    return { key: outboxKey(box, entry.id), letter: entry };
  }
  const letter = isNext ? entry : { ...entry, id: await nextId(tx, box, entry) };
  if (!isNext) tx.put(renumberedKey(box, entry.id), true);
  const { end: position } = extendLog(tx, box, tail, letter);
  if (isNext && state !== 'unread' && reader.shown.id === end.id)
    tx.put(readerKey(box), {
      ...reader,
      shown: position,
      acked: state === 'acked' ? position : reader.acked,
    });
  return { key: logKey(box, letter.id), letter };
}

async function reopen(tx: Transaction, box: Member, roster: Roster, letter: Letter): Promise<void> {
  const askerId =
    roster.get(letter.fromName)?.id === letter.fromId ? (letter.fromId ?? undefined) : undefined;
  const other = letter.toId === null && askerId === box.id ? EVERYONE : askerId;
  const involved = { parties: other ? [box.id, other] : [box.id], askerId };
  // One that is overdue already has been told of, and a restore wakes nobody.
  if (letter.atMs + DAY_MS > tx.nowMs) await trackRequests(tx, box.team, letter, involved);
  else saveRequest(tx, box.team, letter, involved);
}

export const importMail = defineOperation({
  name: 'mail.import',
  summary: 'Restore exported messages, in their order, waking nobody. One that is there already is skipped.',
  access: 'owner',
  scope: 'team',
  http: { method: 'POST', path: '/v1/teams/{team}/mail-backup', maxBodyBytes: 4_000_000 },
  input: z.strictObject({
    messages: z.array(savedMessageSchema).max(100).describe('Each file_id must be that of a fresh upload'),
  }),
  output: z.object({
    handled: z.int().describe('How many of the first messages were dealt with. Send the others again'),
    restored: z.int(),
  }),
  lane: ({ team }) => mailLane(team.name),
  async run(call, { messages }) {
    const { hub, tx, team } = call;
    const roster: Roster = new Map(
      (await listMembers(hub, team.name)).map((member) => [member.name, member]),
    );
    const boxes = messages.map(({ mailbox }) => roster.get(mailbox));
    // One read for the whole batch.
    await tx.getMany(messages.flatMap(({ id }, index) => (boxes[index] ? placesOf(boxes[index], id) : [])));
    let [handled, restored] = [0, 0];
    for (const saved of messages) {
      if (tx.room < MAX_ROWS_TO_RESTORE_ONE) break;
      const box = boxes[handled++];
      if (!box) throw await unknownMember(hub, team.name, saved.mailbox);
      if ((await tx.getMany(placesOf(box, saved.id))).some(Boolean)) continue;
      const entry = await entryOf(call, roster, box, saved);
      const { key, letter } = await place(tx, box, entry, saved.state);
      restored++;
      if (entry.originalId !== undefined) continue;
      await anchor(tx, team.name, key, letter);
      if (saved.open)
        await reopen(tx, box, roster, entry.copies ? letter : { ...letter, toId: letter.toId ?? box.id });
    }
    return { handled, restored };
  },
});
