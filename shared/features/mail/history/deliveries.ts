import * as z from 'zod';
import type { Member } from '../../../kernel/identity/member.ts';
import { Transaction } from '../../../kernel/transactions/transaction.ts';
import { timeOrNull } from '../../../platform/clock.ts';
import type { Hub } from '../../../platform/hub.ts';
import { readValue, readValues } from '../../../platform/rows.ts';
import { contentOf } from '../../notify/envelope.ts';
import { idsSince, type Notification, notificationsOf } from '../../notify/notification.ts';
import { readReader } from '../inbox/read.ts';
import { earlierPushKey } from '../upgrade.ts';
import { pushKey } from '../wake/push.ts';
import type { Found, Viewer } from './viewer.ts';

const NOTIFICATIONS_SEARCHED = 50;

export const deliverySchema = z.object({
  agent_id: z.string(),
  name: z.string(),
  stored: z.boolean().describe('It is in the inbox'),
  woken: z.boolean().describe("The recipient's webhook or target accepted word of it"),
  read: z.boolean().describe('The recipient has fetched it'),
  acked: z.boolean().describe('The recipient has acknowledged it'),
  woken_at: z.string().nullable(),
  wake_problem: z.string().optional().describe('Why a wake-up has not got through'),
});
type Delivery = z.output<typeof deliverySchema>;

interface WakeUp {
  deliveredAtMs?: number;
  problem?: string;
}

/** The sender learns how the last try ended, and not where it went. */
function wakeUpBy({ outcome, reason, attempts, createdAtMs }: Notification): WakeUp {
  if (outcome === 'delivered')
    return { deliveredAtMs: attempts.find(({ error }) => !error)?.atMs ?? createdAtMs };
  return { problem: attempts.at(-1)?.error ?? reason };
}

async function findPush(hub: Hub, member: Member, id: number, atMs: number): Promise<WakeUp | undefined> {
  const push = await readValue(hub.store, pushKey(member, { id, atMs }));
  return push ? wakeUpBy(push) : readValue(hub.store, earlierPushKey(member, id));
}

/** The check report that listed the message, which is among the first notifications after it. */
async function findReport(
  hub: Hub,
  member: Member,
  id: number,
  sinceMs: number,
): Promise<WakeUp | undefined> {
  const range = { ...idsSince(sinceMs), limit: NOTIFICATIONS_SEARCHED };
  for (const notification of await readValues(hub.store, notificationsOf(member), range)) {
    if (notification.type !== 'check.report') continue;
    const { data } = await contentOf(new Transaction(hub), notification);
    const { new_messages: listed } = data.report as { new_messages: { id: number | string }[] };
    if (listed.some((message) => message.id === id)) return wakeUpBy(notification);
  }
  return undefined;
}

async function deliveryTo(hub: Hub, member: Member, id: number | null, sinceMs: number): Promise<Delivery> {
  const [{ shown, acked }, push, report] = await Promise.all([
    readReader(hub, member),
    id === null ? undefined : findPush(hub, member, id, sinceMs),
    id === null || !member.isNotifiable ? undefined : findReport(hub, member, id, sinceMs),
  ]);
  const wokenAtMs = push?.deliveredAtMs ?? report?.deliveredAtMs;
  return {
    agent_id: member.id,
    name: member.name,
    stored: id !== null,
    woken: wokenAtMs !== undefined,
    read: id !== null && id <= shown.id,
    acked: id !== null && id <= acked.id,
    woken_at: timeOrNull(wokenAtMs),
    wake_problem: wokenAtMs === undefined ? (push?.problem ?? report?.problem) : undefined,
  };
}

/** One for each recipient in the team. A recipient of a broadcast is told nothing of the others. */
export function deliveriesOf(viewer: Viewer, { box, entry }: Found): Promise<Delivery[]> {
  const copies = entry.copies ?? (entry.prev ? { [box.id]: entry.id } : {});
  const isSender = viewer.isOwn(entry.fromId, entry);
  const recipients = viewer.members.filter(({ id }) => id in copies && (isSender || viewer.isOwn(id, entry)));
  return Promise.all(
    recipients.map((member) => deliveryTo(viewer.hub, member, copies[member.id] ?? null, entry.atMs)),
  );
}
