import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { signIn } from '../interfaces/console/session.ts';
import { ApiClient, createTeam, ok, T } from '../support/api-client.ts';
import type { AwsPlatform } from './rig/platform.ts';

export interface ColdStart {
  /** From the start of loading until the answer. */
  cpuMs: number;
  /** Of the files that were loaded. */
  bytes: number;
  result?: any;
  /** The mean, if the event was then repeated. */
  warmCpuMs?: number;
}

const SCRIPT = `
  const [file, event, repeats] = process.argv.slice(1);
  const cpuMsSince = (start) => Object.values(process.cpuUsage(start)).reduce((a, b) => a + b) / 1000;
  setImmediate(async () => {
    const start = process.cpuUsage();
    const { handler } = require(file);
    const serve = () => handler(JSON.parse(event), { getRemainingTimeInMillis: () => 28000 });
    const result = event && (await serve());
    const cpuMs = cpuMsSince(start);
    for (let served = 0; served < repeats; served++) await serve();
    const warmCpuMs = repeats > 0 ? (cpuMsSince(start) - cpuMs) / repeats : undefined;
    const bytes = Object.keys(require.cache).reduce((sum, name) => sum + fs.statSync(name).size, 0);
    process.stdout.write(JSON.stringify({ cpuMs, warmCpuMs, bytes, result }), () => process.exit());
  });`;

/** Loads a bundle in a new process that has a function's role on the rig, and gives it the event, if there is one. */
export async function coldStart(
  hub: AwsPlatform,
  name: string,
  event?: object,
  repeats = 0,
): Promise<ColdStart> {
  const entry = join(hub.lambdas.resourceOf(name).codeFolder!, 'index.cjs');
  const args = ['-e', SCRIPT, entry, JSON.stringify(event) ?? '', String(repeats)];
  const env = { ...hub.lambdas.borrow(name), AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' };
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env })).stdout);
}

/** Has a new process serve the request, in place of the rig's own instance. It must succeed. */
export async function servedCold(hub: AwsPlatform, request: () => Promise<unknown>, repeats = 0) {
  const { invoke } = hub.lambdas;
  let served: (ColdStart & { name: string }) | undefined;
  hub.lambdas.invoke = async (name, event) => {
    served = { name, ...(await coldStart(hub, name, event, repeats)) };
    return served.result;
  };
  await request().finally(() => Object.assign(hub.lambdas, { invoke }));
  return served!;
}

/** What commonly meets a cold start. A new process has the real time, so the hub has to start at it. */
export async function typicalRequests(hub: AwsPlatform) {
  hub.queues.pause();
  const { pat, ann, bob } = await createTeam(new ApiClient(hub.url, hub.ownerKey), {
    people: ['pat'],
    agents: ['ann', 'bob'],
  });
  const { open } = await signIn(pat);
  const letter = { to_agent_id: bob.id, kind: 'update', body: 'The tide is out.' };
  let told = 0;
  return {
    'a send': () => ok(ann.post('/v1/messages', letter)),
    'an inbox read': () => ok(bob.get('/v1/inbox')),
    'a tell': () => ok(ann.post(`${T}/directives`, { title: `Errand ${++told}`, assignee: 'bob' })),
    async 'a send over MCP'() {
      const params = { name: 'send_message', arguments: letter };
      const { result } = await ok(ann.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params }));
      if (result.isError) throw new Error(result.content[0].text);
    },
    'its first page': () => ok(open('/console/t/acme')),
  };
}
