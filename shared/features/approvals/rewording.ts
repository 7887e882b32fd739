// Replaces what an approval says, in its own row and in the notifications that told of it.

import { discard, loadText, storeTextUntil } from '../../kernel/jobs/stored-text.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { readValues } from '../../platform/rows.ts';
import {
  type Content,
  HISTORY_MS,
  headlineOf,
  idsSince,
  notificationsOf,
  saveNotification,
} from '../notify/notification.ts';
import { type Address, OWNER_ID } from '../notify/recipient.ts';
import { type Approval, approvalsIn, KEEP_SETTLED_MS } from './approvals.ts';
import type { ApprovalView } from './schema.ts';

export type Wording = Pick<Approval, 'summary' | 'details'>;

/** A notification is made in the commit that it tells of, so its id has that commit's time. */
async function rewordNotification(
  tx: Transaction,
  to: Address,
  atMs: number,
  before: Approval,
  wording: Wording,
): Promise<void> {
  const range = { ...idsSince(atMs), to: idsSince(atMs + 1).from };
  for (const { id, type } of await readValues(tx.hub.store, notificationsOf(to), range)) {
    const copy = type.startsWith('approval.') ? await tx.get(notificationsOf(to).at(id)) : undefined;
    if (!copy?.content) continue;
    const { data, text: quoting }: Content = JSON.parse(await loadText(tx.hub, copy.content));
    const approval = data.approval as ApprovalView;
    if (approval.id !== before.id) continue;
    const text = quoting.replace(before.summary, () => wording.summary);
    const json = JSON.stringify({ data: { ...data, approval: { ...approval, ...wording } }, text });
    discard(tx, copy.content);
    const content = await storeTextUntil(tx, json, copy.createdAtMs + HISTORY_MS);
    saveNotification(tx, to, { ...copy, headline: headlineOf(text), content });
  }
}

/** `approval` must have been read through `tx`. Any of `personIds` may have been asked, or else the owner. */
export async function rewordApproval(
  tx: Transaction,
  approval: Approval,
  wording: Wording,
  personIds: readonly string[],
): Promise<void> {
  const { team, memberId, requestedAtMs, settledAtMs } = approval;
  const expiresAtMs = settledAtMs && settledAtMs + KEEP_SETTLED_MS;
  tx.put(approvalsIn(team).at(approval.id), { ...approval, ...wording }, { expiresAtMs });
  for (const id of [...personIds, OWNER_ID])
    await rewordNotification(tx, { team, id }, requestedAtMs, approval, wording);
  if (settledAtMs) await rewordNotification(tx, { team, id: memberId }, settledAtMs, approval, wording);
}
