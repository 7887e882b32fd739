import assert from 'node:assert/strict';
import { leaveUnfinished, openConnection } from '../../limits/unfinished.ts';
import { ApiClient, createTeam, ok, T } from '../../support/api-client.ts';
import type { ServeProcess } from '../../support/serve-process.ts';
import type { Bench } from '../support/bench.ts';
import { startBystander } from '../support/bystander.ts';
import { peakMegabytes } from '../support/process-use.ts';
import { atMost, count, ms } from '../support/report.ts';
import { seed } from '../support/seeding.ts';
import { prose } from '../support/text.ts';
import { range, timeMs } from '../support/timing.ts';
import { type Load, runWrk } from '../support/wrk.ts';

const MIB = 1_048_576;

/** Reports the longest wait of a bystander's `/healthz` during the load, and the hub's peak memory. */
async function underLoad(bench: Bench, hub: ServeProcess, what: string, load: () => Promise<unknown>) {
  const stopBystander = await startBystander(hub.owner);
  await load();
  const { keptMs, newMs } = await stopBystander();
  const peakMib = (peakMegabytes(hub.child) * 1e6) / MIB;
  bench.report.row(
    `${what}: stall`,
    `${ms(keptMs)}, or ${ms(newMs)} on a new connection`,
    atMost(Math.max(keptMs, newMs), 100, ' ms'),
  );
  bench.report.row(`${what}: memory`, `${count(peakMib)} MiB`, atMost(peakMib, 256, ' MiB'));
}

async function briefings(bench: Bench, readers: number, open: number) {
  const home = bench.folder();
  const keys = await seed(home, Date.now(), async ({ add, repeat }) => {
    const agents: Awaited<ReturnType<typeof add>>[] = [];
    for (const index of range(readers)) agents.push(await add(`agent-${index}`));
    await repeat(open, (index) =>
      agents[index % readers]!('directive.tell', {
        assignee: `agent-${(index + 1) % readers}`,
        title: `Task ${index}`,
      }),
    );
    return agents.map(({ key }) => key);
  });
  const hub = await bench.serve(home);
  const brief = async (key: string) => {
    const answer = await fetch(`${hub.url}${T}/briefing`, { headers: { authorization: `Bearer ${key}` } });
    assert.equal(answer.status, 200);
    await answer.body!.pipeTo(new WritableStream());
  };
  await brief(keys[0]!);
  await underLoad(bench, hub, `${readers} briefings at once, ${count(open)} open`, () =>
    Promise.all(keys.map(brief)),
  );
}

async function unfinishedPosts(bench: Bench) {
  const [hub, total] = [await bench.serve(), bench.size(400)];
  await ok(hub.owner.post('/v1/teams', { name: 'acme' }));
  const add = async (name: string) =>
    new ApiClient(hub.url, (await ok(hub.owner.post(`${T}/agents`, { name }))).key);
  const [slow, other] = [await add('slow'), await add('other')];
  const routes = { 'no key': 'POST /hooks/fcp/a/b/c', 'a key': 'POST /v1/files?name=a' };
  for (const [who, route] of Object.entries(routes)) {
    await underLoad(bench, hub, `${total} unfinished posts of 2 MB, with ${who}`, async () => {
      for (const _ of range(total / 20)) {
        const posts = await Promise.all(range(20).map(() => leaveUnfinished(slow, route, 2_000_000)));
        for (const post of posts) bench.stopAfterPart(post.breakOff);
      }
    });
  }
  const uploadMs = await timeMs(() => ok(other.post('/v1/files?name=a', Buffer.alloc(3_000_000))));
  bench.report.row("Another key's upload of 3 MB meanwhile", ms(uploadMs));
}

async function connections(bench: Bench) {
  const [hub, total] = [await bench.serve(), bench.size(8000)];
  async function open(sent: string) {
    const socket = await openConnection(hub.url, sent);
    bench.stopAfterPart(() => socket.destroy());
    return socket;
  }
  await underLoad(bench, hub, `${count(total)} connections with unfinished headers`, async () => {
    for (const _ of range(total)) await open(`GET /healthz HTTP/1.1\r\nx-filler: ${'x'.repeat(16_000)}`);
  });
  await underLoad(bench, hub, 'Keys made of 16,000 spaces', async () => {
    for (const _ of range(20))
      assert.equal((await new ApiClient(hub.url, `${' '.repeat(16_000)}x`).get('/v1/inbox')).status, 401);
  });
  const request = 'GET /healthz HTTP/1.1\r\nhost: hub\r\n\r\n';
  await underLoad(bench, hub, '50,000 requests pipelined on one connection', async () => {
    const socket = await open(request.repeat(50_000));
    if (!socket.destroyed) await new Promise((closed) => socket.on('close', closed));
  });
}

/** One member's sends from many connections, each waiting for its answer. */
async function flood(bench: Bench) {
  const hub = await bench.serve();
  const { loud, sink } = await createTeam(hub.owner, { agents: ['loud', 'sink'] });
  const headers = { authorization: `Bearer ${loud.key}` };
  const body = JSON.stringify({ to_agent_id: sink.id, kind: 'update', body: prose(1, 200) });
  const load: Load = { url: hub.url, requests: [{ method: 'POST', path: '/v1/messages', headers, body }] };
  await underLoad(bench, hub, 'Sends on 900 connections of one key', () =>
    runWrk(bench.folder(), load, 900, bench.isQuick ? 1 : 5),
  );
}

/** What many callers at once, or one that misbehaves, cost everybody else. */
export async function crowds(bench: Bench) {
  for (const crowd of [unfinishedPosts, connections, flood]) {
    await crowd(bench);
    await bench.stopStarted();
  }
  await briefings(bench, 200, bench.size(2000));
  await briefings(bench, 10, bench.size(20_000));
}
