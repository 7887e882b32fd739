import type { Context, SQSBatchResponse, SQSEvent } from 'aws-lambda';
import type { JobHandler } from '../shared/kernel/jobs/handler.ts';
import { runJob, TIME_BUDGET_MS } from '../shared/kernel/jobs/run-job.ts';
import { once } from '../shared/platform/aws/once.ts';
import { parseNudge } from '../shared/platform/aws/queue-nudges.ts';
import type { Hub } from '../shared/platform/hub.ts';
import { messageOf } from '../shared/platform/log.ts';
import type { Nudge, Worker } from '../shared/platform/nudges.ts';
import { readStoreFormat } from '../shared/platform/store-format.ts';

/** A job's budget, and as long again to end what it began. */
export const TIME_TO_START_JOB_MS = 2 * TIME_BUDGET_MS;

/** As many as a batch holds. The rest go through the queue, which spreads them over instances. */
const MAX_FOLLOWERS = 10;

/**
 * Runs a batch of nudges side by side, except that those with one lock take turns. A job that one of them requests
 * at once of the same worker follows in this invocation, and so saves a trip through the queue. One that goes to the
 * queue waits its turn too, or it would find its lock taken and back off.
 */
export function workerHandler(
  ports: Hub,
  handlers: readonly JobHandler[],
): (event: SQSEvent, context: Context) => Promise<SQSBatchResponse> {
  const checkFormat = once(() => readStoreFormat(ports.store));
  const passOn = (nudge: Nudge): Promise<void> => ports.nudges.send(nudge, 0);
  // An instance serves one invocation at a time.
  let follow: ((nudge: Nudge) => boolean) | undefined;
  const send = async (nudge: Nudge, atMs: number): Promise<void> => {
    if (atMs > ports.clock.nowMs() || !follow?.(nudge)) await ports.nudges.send(nudge, atMs);
  };
  const hub: Hub = { ...ports, nudges: { ...ports.nudges, send } };

  return async ({ Records }, context) => {
    await checkFormat();
    const lastTurns = new Map<string, Promise<void>>();
    const followers: Promise<void>[] = [];
    let worker: Worker | undefined;

    function inTurn(nudge: Nudge, mayRunHere: boolean): Promise<void> {
      const turn = Promise.allSettled([lastTurns.get(nudge.lock)]).then(() =>
        mayRunHere && context.getRemainingTimeInMillis() >= TIME_TO_START_JOB_MS
          ? runJob(hub, nudge, { handlers })
          : passOn(nudge),
      );
      lastTurns.set(nudge.lock, turn);
      return turn;
    }

    follow = (nudge) => {
      const mayRunHere = nudge.worker === worker && followers.length < MAX_FOLLOWERS;
      if (!mayRunHere && !lastTurns.has(nudge.lock)) return false;
      followers.push(
        inTurn(nudge, mayRunHere)
          .catch(() => passOn(nudge))
          .catch((error) => hub.log('warn', 'A job was left to the sweep', { cause: messageOf(error) })),
      );
      return true;
    };
    const batchItemFailures: SQSBatchResponse['batchItemFailures'] = [];
    await Promise.all(
      Records.map(async ({ messageId, body }) => {
        try {
          const nudge = parseNudge(body);
          worker = nudge.worker;
          await inTurn(nudge, true);
        } catch (error) {
          hub.log('error', 'A queue message failed', { messageId, cause: messageOf(error) });
          batchItemFailures.push({ itemIdentifier: messageId });
        }
      }),
    );
    // A follower may add another.
    for (const follower of followers) await follower;
    follow = undefined;
    return { batchItemFailures };
  };
}
