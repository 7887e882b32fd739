// A P0 cannot start an agent that is running, so it is mentioned in the agent's next tool result.

import type { Member } from '../../kernel/identity/member.ts';
import { transact } from '../../kernel/transactions/transact.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import type { Hub } from '../../platform/hub.ts';
import { messageOf } from '../../platform/log.ts';
import { readValues } from '../../platform/rows.ts';
import { liveParts } from '../notify/envelope.ts';
import { queueOf, readQueued } from './queue.ts';
import { changeRunner, liveLease, runnerKey } from './runner.ts';

const NEWEST = { descending: true, limit: 100 };
const MENTION = 'A P0 has arrived for you during this run. Call get_context before you go on.';

async function takeUrgent(tx: Transaction, agent: Member): Promise<boolean> {
  const lease = liveLease(await tx.get(runnerKey(agent)), tx.nowMs);
  if (!lease) return false;
  const ids = (await readValues(tx.hub.store, queueOf(agent), NEWEST))
    .filter(({ id, isUrgent }) => isUrgent && !lease.knownIds.includes(id))
    .map(({ id }) => id);
  // One that seems settled is not noted as known, since the rest of its commit may not show yet.
  const openIds: string[] = [];
  for (const { notification } of await readQueued(tx, agent, ids))
    if ((await liveParts(tx, agent, notification)).some(({ isUrgent }) => isUrgent))
      openIds.push(notification.id);
  if (openIds.length === 0) return false;
  await changeRunner(tx, agent, { lease: { ...lease, knownIds: [...lease.knownIds, ...openIds] } });
  return true;
}

/** Gives its sentence once for each P0 that is still open. It never fails, since the tool's own work is done. */
export async function urgentNews(hub: Hub, caller: Member | undefined): Promise<string | undefined> {
  if (!caller?.isNotifiable) return undefined;
  const hasNews = await transact(hub, (tx) => takeUrgent(tx, caller)).catch((error) =>
    hub.log('warn', 'A P0 was not looked for', { cause: messageOf(error) }),
  );
  return hasNews ? MENTION : undefined;
}
