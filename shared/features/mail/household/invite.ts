// How an invite is stored, and when it works.

import { type Member, membersById } from '../../../kernel/identity/member.ts';
import { isSuspended, type SetUpBy } from '../../../kernel/identity/suspension.ts';
import { reactTo } from '../../../kernel/operations/hooks.ts';
import type { Transaction } from '../../../kernel/transactions/transaction.ts';
import { isoTime } from '../../../platform/clock.ts';
import { type Rows, readValues, rows } from '../../../platform/rows.ts';
import type { Sealed } from '../../../platform/secrets.ts';
import type { Key } from '../../../platform/store.ts';
import { listSetUp, type SetUp } from '../../teams/hooks.ts';
import { deletionKey } from '../../teams/membership.ts';
import { INVITE_LIFE_MS, tokenRows } from '../tokens.ts';
import { confirmerKey, listEarlierInvites } from './earlier-invites.ts';
import type { KeyClaim } from './key-links.ts';

export interface Invite {
  team: string;
  /** Absent for the owner. The invite dies with its maker's membership. */
  inviterId?: string;
  setUpBy?: SetUpBy;
  madeAtMs?: number;
  used?: { by: KeyClaim; untilMs: number; partner?: Sealed };
}

export interface Link {
  invite_link: string;
  expires_at: string;
}

export const invites = tokenRows<Invite>('invite', 'fcpi_');

const invitesBy = (team: string, inviterId: string): Rows<{ key: Key<Invite>; expiresAtMs: number }> =>
  rows('mail', 'invites-by', team, inviterId);

export function issueInvite(tx: Transaction, { team, inviterId, setUpBy }: Invite): Link {
  const expiresAtMs = tx.nowMs + INVITE_LIFE_MS;
  const token = invites.issue(tx, { team, inviterId, setUpBy, madeAtMs: tx.nowMs }, expiresAtMs);
  const key = invites.key(token);
  if (inviterId) tx.put(invitesBy(team, inviterId).at(key.partition), { key, expiresAtMs }, { expiresAtMs });
  return { invite_link: `${tx.hub.publicUrl}/join/${token}`, expires_at: isoTime(expiresAtMs) };
}

/** Undefined unless it works. */
export async function findInvite(
  tx: Transaction,
  token: string,
): Promise<(Invite & { inviter?: Member }) | undefined> {
  const invite = await tx.get(invites.key(token));
  if (!invite) return undefined;
  const deletion = await tx.get(deletionKey(invite.team));
  if (deletion && (!deletion.isErased || (invite.madeAtMs ?? 0) <= deletion.atMs)) return undefined;
  if (!invite.inviterId) return invite;
  const inviter = await tx.get(membersById(invite.team).at(invite.inviterId));
  if (!inviter) return undefined;
  const setUpBy = invite.setUpBy ?? (await tx.get(confirmerKey(inviter)));
  return (await isSuspended(tx, inviter, setUpBy)) ? undefined : { ...invite, setUpBy, inviter };
}

export const listInvites = reactTo(listSetUp, async ({ hub, tx }, member): Promise<SetUp[]> => {
  if (member.kind !== 'person') return [];
  const made = await readValues(hub.store, invitesBy(member.team, member.id));
  const found = await tx.getMany(made.map(({ key }) => key));
  const listed = made.flatMap(({ key, expiresAtMs }, index): SetUp[] => {
    const invite = found[index];
    if (!invite || invite.used) return [];
    return [
      {
        kind: 'invite',
        id: key.partition,
        description: `invite made at ${isoTime(expiresAtMs - INVITE_LIFE_MS)}`,
        setUpBy: invite.setUpBy,
        confirm: async (setUpBy) => tx.put(key, { ...invite, setUpBy }, { expiresAtMs }),
      },
    ];
  });
  return [...(await listEarlierInvites(tx, member)), ...listed];
});
