import { membersById, saveMember } from '../../kernel/identity/member.ts';
import { requireOwnMember } from '../../kernel/operations/acting.ts';
import type { TeamCall } from '../../kernel/operations/operation.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { requestRelease } from './holds.ts';
import { forgetProblem } from './problems.ts';
import { type Address, ownerIn, type Recipient } from './recipient.ts';
import { readSettings, type Settings, settingsKey, type Target } from './settings.ts';
import { problemKeyOf } from './targets.ts';
import { earlierWebhookKey } from './upgrade.ts';

/** The named member or the acting one, if the caller speaks for it. The bare owner key means the owner. */
export function requireRecipient(call: TeamCall, name: string | undefined): Promise<Recipient> {
  return name === undefined && !call.member
    ? ownerIn(call.hub, call.team.name)
    : requireOwnMember(call, name);
}

/** Keeps the roster's flags true to the change, and has what is held looked at again. */
export async function changeSettings(tx: Transaction, to: Address, change: Partial<Settings>): Promise<void> {
  const [before, member] = await Promise.all([readSettings(tx, to), tx.get(membersById(to.team).at(to.id))]);
  const after = { ...before, ...change, isUpgraded: true };
  tx.put(settingsKey(to), after);
  if (!before.isUpgraded) tx.delete(earlierWebhookKey(to));
  for (const target of before.targets)
    if (!after.targets.some(({ id, sealed }) => id === target.id && sealed === target.sealed))
      await forgetProblem(tx, to, problemKeyOf(target));
  requestRelease(tx, to);
  const isNotifiable = after.targets.some(({ optsInTo }) => !optsInTo);
  // Every target that is posted to has a sealed URL.
  const isOnlyQueued = (isNotifiable && after.targets.every(({ sealed }) => !sealed)) || undefined;
  if (!member || (isNotifiable === !!member.isNotifiable && isOnlyQueued === member.isOnlyQueued)) return;
  saveMember(tx, {
    ...member,
    isNotifiable,
    isOnlyQueued,
    checkedSinceMs: member.checkedSinceMs ?? tx.nowMs,
  });
}

/** Changes one target, if it is still there. */
export async function changeTarget(
  tx: Transaction,
  to: Address,
  id: string,
  change: Partial<Target>,
): Promise<void> {
  const { targets } = await readSettings(tx, to);
  await changeSettings(tx, to, {
    targets: targets.map((target) => (target.id === id ? { ...target, ...change } : target)),
  });
}

/** For a kind's own operations: sets up, replaces or with no `target` removes the member's target of that id. */
export async function setUnlistedTarget(
  tx: Transaction,
  to: Address,
  id: string,
  target: Omit<Target, 'id'> | undefined,
): Promise<void> {
  const others = (await readSettings(tx, to)).targets.filter((other) => other.id !== id);
  await changeSettings(tx, to, {
    targets: target ? [...others, { ...target, id, isUnlisted: true }] : others,
  });
}
