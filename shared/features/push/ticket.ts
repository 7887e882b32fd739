// A browser cannot put a key on a WebSocket, and on AWS its cookie is for another host. So a ticket opens it.

import { membersById } from '../../kernel/identity/member.ts';
import { MINUTE_MS } from '../../platform/clock.ts';
import type { Hub } from '../../platform/hub.ts';
import type { Listener } from '../../platform/push.ts';
import { Refusal } from '../../platform/refusal.ts';
import { readValue } from '../../platform/rows.ts';
import { type Sealed, seal, tryUnseal } from '../../platform/secrets.ts';

const VALID_FOR_MS = MINUTE_MS;
const PURPOSE = 'push-ticket';

interface Ticket extends Listener {
  /** Of the holder, when the ticket was issued. */
  keyHash?: string;
  issuedAtMs: number;
}

export function issueTicket(hub: Hub, listener: Listener, keyHash: string | undefined): Promise<string> {
  const ticket: Ticket = { ...listener, keyHash, issuedAtMs: hub.clock.nowMs() };
  return seal(hub.secrets, PURPOSE, JSON.stringify(ticket));
}

const invalidTicket = (): Refusal =>
  new Refusal(401, 'invalid ticket', 'Ask for a new address with GET /v1/teams/TEAM/push.');

/** Throws unless the ticket is fresh, and the key that asked for it still works. */
export async function redeemTicket(hub: Hub, text: string): Promise<Listener> {
  const opened = await tryUnseal(hub.secrets, PURPOSE, text as Sealed);
  if (opened === undefined) throw invalidTicket();
  const { keyHash, issuedAtMs, ...listener }: Ticket = JSON.parse(opened);
  const { audience, holderId } = listener;
  if (Math.abs(hub.clock.nowMs() - issuedAtMs) > VALID_FOR_MS) throw invalidTicket();
  const holder = holderId ? await readValue(hub.store, membersById(audience.team).at(holderId)) : undefined;
  if (holder?.keyHash !== keyHash) throw invalidTicket();
  return listener;
}
