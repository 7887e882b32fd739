// Whatever a key sets up records that key, and works only while the key does. So replacing a key suspends
// all of it at once, with no write to any of it.

import type { Transaction } from '../transactions/transaction.ts';
import { type Member, membersById, personOf } from './member.ts';
import type { Caller } from './privacy.ts';

/** `makerKeyId` is set for a second key that a person made, which ends with their key too. */
export type SetUpBy = 'owner' | { memberId: string; keyId: string; makerKeyId?: string };

const keyIdOf = ({ keyHash }: Member): string => keyHash.slice(0, 16);

export const byKeyOf = (member: Member): SetUpBy => ({ memberId: member.id, keyId: keyIdOf(member) });

/** To be stored with whatever the call sets up. It has no undefined field, so it equals its stored copy. */
export function setUpBy({ role, member, keyMaker }: Caller): SetUpBy {
  if (!member || role === 'owner') return 'owner';
  return { memberId: member.id, keyId: keyIdOf(member), ...(keyMaker && { makerKeyId: keyIdOf(keyMaker) }) };
}

/** True once the key that set something up for `holder` was replaced, or no longer speaks for `holder`. */
export async function isSuspended(
  tx: Transaction,
  holder: Member,
  by: SetUpBy | undefined,
): Promise<boolean> {
  if (by === 'owner') return false;
  if (!by) return mayHaveLostItsKey(tx, holder);
  const setter =
    by.memberId === holder.id
      ? await tx.get(membersById(holder.team).at(holder.id))
      : await personOf(tx, holder);
  if (setter?.id !== by.memberId || keyIdOf(setter) !== by.keyId) return true;
  if (!by.makerKeyId) return false;
  const person = await personOf(tx, setter);
  return !person || keyIdOf(person) !== by.makerKeyId;
}

/** An older row names no key, so any key that could have set it up counts. */
async function mayHaveLostItsKey(tx: Transaction, holder: Member): Promise<boolean> {
  if ((holder.rotatedAtMs ?? holder.assignedAtMs) !== undefined) return true;
  return (await personOf(tx, holder))?.rotatedAtMs !== undefined;
}
