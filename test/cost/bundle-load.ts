import { LAMBDAS } from '../../functions/lambdas.ts';
import { type ColdStart, coldStart, servedCold, typicalRequests } from '../aws/cold-starts.ts';
import { startAwsPlatform } from '../aws/rig/platform.ts';
import prepareRig from '../aws/rig/prepare.ts';

const WARM_REPEATS = 50;

export interface BundleLoad extends ColdStart {
  name: string;
  /** Undefined for the load alone. */
  request?: string;
}

async function quickest<Start extends ColdStart>(runs: number, start: () => Promise<Start>): Promise<Start> {
  const starts: Start[] = [];
  while (starts.length < runs) starts.push(await start());
  return starts.sort((a, b) => a.cpuMs - b.cpuMs)[0]!;
}

/** Each bundle, and then each typical request, every time in a new process. */
export async function* measureBundleLoads(runs: number): AsyncGenerator<BundleLoad> {
  const tearDown = await prepareRig();
  const hub = await startAwsPlatform({ start: new Date().toISOString() });
  try {
    for (const name of LAMBDAS) yield { name, ...(await quickest(runs, () => coldStart(hub, name))) };
    const requests = await typicalRequests(hub);
    for (const [request, send] of Object.entries(requests))
      yield { request, ...(await quickest(runs, () => servedCold(hub, send))) };
    for (const request of ['an inbox read', 'a send'] as const)
      yield { request, ...(await servedCold(hub, requests[request], WARM_REPEATS)) };
  } finally {
    await hub.stop();
    await tearDown();
  }
}
