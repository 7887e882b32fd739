// Lets features catch up, in the background, with what an earlier release stored.

import type { Hub } from '../../platform/hub.ts';
import { messageOf } from '../../platform/log.ts';
import { storeFormatKey } from '../../platform/store-format.ts';
import { transact } from '../transactions/transact.ts';
import type { EventKind } from './events.ts';
import { publishToEveryTeam } from './every-team.ts';

/** For each team, once this release has begun to serve a store of an earlier format. */
export const storeUpgraded: EventKind<{ team: string }> = { name: 'store.upgraded' };

/** If the store takes no writes, the hub goes on, and the next call tries again. */
export async function announceUpgrade(hub: Hub): Promise<void> {
  await transact(hub, async (tx) => {
    const stored = await tx.get(storeFormatKey);
    if (!stored?.isUpgradeUnannounced) return;
    tx.put(storeFormatKey, { ...stored, isUpgradeUnannounced: undefined });
    publishToEveryTeam(tx, storeUpgraded);
  }).catch((error) => hub.log('warn', 'The upgrade could not be announced', { cause: messageOf(error) }));
}
