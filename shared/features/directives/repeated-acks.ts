// One call acks both a member's answers and the directive. Sent twice for the answers, it must not go on to the directive.

import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { MINUTE_MS } from '../../platform/clock.ts';
import { saveAckRow } from './ack-rows.ts';
import type { OwnState } from './acks.ts';
import { awaitsAck } from './directive.ts';
import type { InboxPointer } from './rows.ts';
import { assigneePointerKey } from './save.ts';

export const REPEAT_WITHIN_MINUTES = 10;
const REPEAT_WITHIN_MS = REPEAT_WITHIN_MINUTES * MINUTE_MS;

async function ownPointer(
  tx: Transaction,
  { directive, ackRow }: OwnState,
): Promise<InboxPointer | undefined> {
  const isOwn = directive.assignee === ackRow.agent && awaitsAck(directive);
  return isOwn ? tx.get(assigneePointerKey(directive)) : undefined;
}

/** Notes that an ack cleared answers, and left the directive as it was. */
export async function noteClearing(tx: Transaction, own: OwnState): Promise<void> {
  const { directive, stored, ackRow } = own;
  saveAckRow(tx, directive, stored, { ...ackRow, clearedAtMs: tx.nowMs });
  const pointer = await ownPointer(tx, own);
  if (pointer) tx.put(assigneePointerKey(directive), { ...pointer, awaitsLook: true });
}

/** An assignee who has since been shown the directive in its inbox means the directive. */
export async function repeatsClearing(tx: Transaction, own: OwnState): Promise<boolean> {
  const { clearedAtMs } = own.ackRow;
  if (clearedAtMs === undefined || Math.abs(tx.nowMs - clearedAtMs) >= REPEAT_WITHIN_MS) return false;
  const pointer = await ownPointer(tx, own);
  return !pointer || pointer.awaitsLook === true;
}
