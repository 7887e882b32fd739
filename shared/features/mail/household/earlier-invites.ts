// An invite from release 0.1 names no key, and only its token leads to it. So for as long as one may be left, all
// that a person made are listed and confirmed as one.

import { type Subscriber, subscribe } from '../../../kernel/events/events.ts';
import { storeUpgraded } from '../../../kernel/events/store-upgraded.ts';
import type { Member } from '../../../kernel/identity/member.ts';
import type { SetUpBy } from '../../../kernel/identity/suspension.ts';
import type { Transaction } from '../../../kernel/transactions/transaction.ts';
import { isoTime } from '../../../platform/clock.ts';
import { rows } from '../../../platform/rows.ts';
import type { Key } from '../../../platform/store.ts';
import type { SetUp } from '../../teams/hooks.ts';
import { INVITE_LIFE_MS } from '../tokens.ts';

const upgradedAtKey = (team: string): Key<number> =>
  rows<number>('mail', 'earlier-invites', team).at('before');

/** The key that vouched for a person's earlier invites. */
export const confirmerKey = ({ team, id }: Member): Key<SetUpBy> =>
  rows<SetUpBy>('mail', 'earlier-invites', team).at(id);

export const earlierInvitesNoting: Subscriber = subscribe(storeUpgraded, 'invites', ({ params, finish }) =>
  finish((tx) => tx.put(upgradedAtKey(params.team), tx.nowMs, { expiresAtMs: tx.nowMs + INVITE_LIFE_MS })),
);

export async function listEarlierInvites(tx: Transaction, person: Member): Promise<SetUp[]> {
  const upgradedAtMs = await tx.get(upgradedAtKey(person.team));
  if (upgradedAtMs === undefined || person.joinedAtMs >= upgradedAtMs) return [];
  const expiresAtMs = upgradedAtMs + INVITE_LIFE_MS;
  return [
    {
      kind: 'invite',
      id: 'earlier',
      description: `any invites made before the upgrade at ${isoTime(upgradedAtMs)}`,
      setUpBy: await tx.get(confirmerKey(person)),
      confirm: async (setUpBy) => tx.put(confirmerKey(person), setUpBy, { expiresAtMs }),
    },
  ];
}
