import { noteTime } from '../../shared/kernel/events/clock-set-back.ts';
import { announceUpgrade } from '../../shared/kernel/events/store-upgraded.ts';
import { withEveryShardUsed } from '../../shared/kernel/jobs/shards.ts';
import { renudgeOverdue } from '../../shared/kernel/jobs/sweep.ts';
import { leanHub } from '../../shared/platform/aws/lean-hub.ts';
import { once } from '../../shared/platform/aws/once.ts';
import { raiseFormatAfterDeploy, readStoreFormat, STORE_FORMAT } from '../../shared/platform/store-format.ts';

const hub = leanHub();
const prepare = once(async () => ({
  format: (await readStoreFormat(hub.store))?.format ?? STORE_FORMAT,
  prepared: await withEveryShardUsed(hub),
}));

export async function handler(): Promise<{ renudged: number }> {
  const { prepared, format } = await prepare();
  await noteTime(prepared);
  const renudged = await renudgeOverdue(prepared);
  if (renudged > 0) hub.log('warn', 'Overdue jobs were nudged again', { renudged });
  if (format < STORE_FORMAT) {
    await raiseFormatAfterDeploy(hub.store, hub.clock.nowMs());
    await announceUpgrade(hub);
  }
  return { renudged };
}
