// Asks for `/healthz` again and again, from a thread of its own, so that making the load does not delay it.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Agent, get } from 'node:http';
import { setTimeout as pause } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import type { ApiClient } from '../../support/api-client.ts';

/** The longest waits, on a connection that stays open and on a new one each time, as a command makes. */
export interface Stalls {
  keptMs: number;
  newMs: number;
}

/** Resolves once the bystander is asking, to the function that ends it. */
export async function startBystander({ url, key }: ApiClient): Promise<() => Promise<Stalls>> {
  const start = `import('tsx/esm/api').then((tsx) => tsx.tsImport('${import.meta.url}', '${import.meta.url}'))`;
  const worker = new Worker(start, { eval: true, workerData: { url, key } });
  await once(worker, 'message');
  return async () => {
    worker.postMessage('stop');
    const [stalls] = await once(worker, 'message');
    await worker.terminate();
    return stalls;
  };
}

async function waitMs(agent: Agent, path = '/healthz') {
  const headers = { authorization: `Bearer ${workerData.key}` };
  const startMs = performance.now();
  const [answer] = await once(get(workerData.url + path, { agent, headers }), 'response');
  assert.equal(answer.statusCode, 200);
  await once(answer.resume(), 'end');
  return performance.now() - startMs;
}

async function standBy() {
  const agents = [new Agent({ keepAlive: true }), new Agent()];
  // The key is checked here, so the kept connection is not among the strangers'.
  for (const agent of agents) await waitMs(agent, '/v1/teams').then(() => waitMs(agent));
  let isStopped = false;
  parentPort!.once('message', () => {
    isStopped = true;
  });
  parentPort!.postMessage('asking');
  const [keptMs, newMs] = await Promise.all(
    agents.map(async (agent) => {
      let longestMs = 0;
      for (; !isStopped; await pause(5)) longestMs = Math.max(longestMs, await waitMs(agent));
      return longestMs;
    }),
  );
  parentPort!.postMessage({ keptMs, newMs });
}

if (!isMainThread) await standBy();
