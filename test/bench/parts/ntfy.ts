import assert from 'node:assert/strict';
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import Database from 'libsql';
import { signIn } from '../../interfaces/console/session.ts';
import { ApiClient, ok } from '../../support/api-client.ts';
import { spawnNtfy } from '../../support/ntfy-process.ts';
import type { Bench } from '../support/bench.ts';
import { cpuMs, peakMegabytes } from '../support/process-use.ts';
import { atLeast, count, times } from '../support/report.ts';
import { seed } from '../support/seeding.ts';
import { prose } from '../support/text.ts';
import { median, range } from '../support/timing.ts';
import { type Load, runWrk } from '../support/wrk.ts';

const INBOXES = 1000;
const INBOX_MESSAGES = 20;
/** Reads come first, while every inbox holds the same number. */
const CASES = [
  { load: 'read', what: 'Reads of 20 messages', connections: 16, ratio: 3 },
  { load: 'read', what: 'Reads of 20 messages', connections: 1, ratio: 2 },
  { load: 'send', what: 'Durable sends', connections: 16, ratio: 4 },
  { load: 'send', what: 'Durable sends', connections: 1, ratio: 0.8 },
] as const;

interface Rival {
  child: ChildProcess;
  send: Load;
  read: Load;
  /** How many messages it holds. */
  stored(): Promise<number>;
}

const bodyOf = (index: number) => prose(index, 200);

async function startMailroom(bench: Bench, inboxes: number): Promise<Rival> {
  const home = bench.folder();
  const update = (to: { id: string }, index: number) => ({
    to_agent_id: to.id,
    kind: 'update',
    body: bodyOf(index),
  });
  const agents = await seed(home, Date.now() - 60_000, async ({ add, repeat }) => {
    const added: Awaited<ReturnType<typeof add>>[] = [];
    for (const index of range(inboxes)) added.push(await add(`agent-${index}`));
    // The first to join have had word of the others.
    for (const agent of added)
      await agent('mail.inbox', { after: (await agent('mail.inbox')).messages.at(-1)?.id });
    await repeat(inboxes * INBOX_MESSAGES, (index) =>
      added[(index + 1) % inboxes]!('mail.send', update(added[index % inboxes]!, index)),
    );
    for (const agent of added) assert.equal((await agent('mail.inbox')).messages.length, INBOX_MESSAGES);
    return added;
  });
  const { url, owner, child } = await bench.serve(home);
  // As on a hub in use, the console has been loaded.
  await signIn(owner);
  const as = ({ key }: { key: string }) => ({ authorization: `Bearer ${key}` });
  return {
    child,
    send: {
      url,
      requests: agents.map((sender, index) => ({
        method: 'POST',
        path: '/v1/messages',
        headers: { ...as(sender), 'content-type': 'application/json' },
        body: JSON.stringify(update(agents[(index + inboxes / 2) % inboxes]!, index)),
      })),
    },
    read: {
      url,
      requests: agents.map((agent) => ({ method: 'GET', path: '/v1/inbox', headers: as(agent) })),
    },
    async stored() {
      const listed = await ok(owner.get('/v1/agents?team=acme'));
      return listed.agents.reduce((sum: number, { pending }: any) => sum + pending, 0);
    },
  };
}

type StartPeer = (bench: Bench, file: string) => Promise<{ url: string; child: ChildProcess }>;

const ntfyServer: StartPeer = (bench, file) =>
  spawnNtfy(bench.folder(), {
    // In the file's name, since a start-up query would reach only one connection of its pool.
    'cache-file': `${file}?_journal_mode=WAL&_synchronous=FULL`,
    'visitor-request-limit-exempt-hosts': '127.0.0.1',
    'log-level': 'error',
  });

const bareServer: StartPeer = async (_bench, file) => {
  const child = fork(new URL('../support/bare-server.ts', import.meta.url), [file]);
  const [port] = await once(child, 'message');
  return { url: `http://127.0.0.1:${port}`, child };
};

/** Both peers take ntfy's paths, and keep their messages in a table of that name. */
async function startPeer(bench: Bench, start: StartPeer, inboxes: number, messages: number): Promise<Rival> {
  const file = join(bench.folder(), 'cache.db');
  const { url, child } = await start(bench, file);
  bench.stopAfterPart(() => child.kill());
  const [client, topics] = [new ApiClient(url), range(inboxes).map((index) => `/inbox-${index}`)];
  for (const index of range(inboxes * messages))
    await ok(client.post(topics[index % inboxes]!, bodyOf(index)));
  for (const topic of topics)
    assert.equal((await ok(client.get(`${topic}/json?poll=1`))).split('\n').length - 1, messages);
  return {
    child,
    send: { url, requests: topics.map((path, index) => ({ method: 'POST', path, body: bodyOf(index) })) },
    read: { url, requests: topics.map((topic) => ({ method: 'GET', path: `${topic}/json?poll=1` })) },
    async stored() {
      const db = new Database(file);
      const [total] = db.prepare('SELECT count(*) FROM messages').raw().get() as [number];
      db.close();
      return total;
    },
  };
}

async function measure(bench: Bench, rival: Rival, { load, connections }: (typeof CASES)[number]) {
  const [storedBefore, cpuBeforeMs] = [await rival.stored(), cpuMs(rival.child)];
  const { answers, perSecond } = await runWrk(
    bench.folder(),
    rival[load],
    connections,
    bench.isQuick ? 1 : 2,
  );
  const cpuMicroseconds = ((cpuMs(rival.child) - cpuBeforeMs) * 1000) / answers;
  if (load === 'send') assert.ok((await rival.stored()) - storedBefore >= answers, 'A send was lost.');
  return { perSecond, cpuMicroseconds, megabytes: peakMegabytes(rival.child) };
}

/**
 * `wrk` loads each server in turn, after a round that warms Mailroom up. It takes the inboxes in
 * order, each with its own key, so none is used twice in a row. Mailroom keeps all that it was sent. The peers start
 * each round of sends empty, because ntfy's slow down as it fills.
 */
export async function ntfy(bench: Bench) {
  const inboxes = bench.size(INBOXES);
  const mailroom = await startMailroom(bench, inboxes);
  const peers = await Promise.all(
    [ntfyServer, bareServer].map(async (start) => ({
      start,
      filled: await startPeer(bench, start, inboxes, INBOX_MESSAGES),
    })),
  );
  let peakOfNtfy = 0;
  for (const loadCase of CASES) {
    await measure(bench, mailroom, loadCase);
    const rounds: Awaited<ReturnType<typeof measure>>[][] = [];
    for (const _ of range(bench.isQuick ? 1 : 3)) {
      const round = [await measure(bench, mailroom, loadCase)];
      for (const { start, filled } of peers) {
        const rival = loadCase.load === 'read' ? filled : await startPeer(bench, start, inboxes, 0);
        round.push(await measure(bench, rival, loadCase));
        if (rival !== filled) rival.child.kill();
      }
      rounds.push(round);
      peakOfNtfy = Math.max(peakOfNtfy, round[1]!.megabytes);
    }
    const medians = (field: 'perSecond' | 'cpuMicroseconds') =>
      [0, 1, 2].map((side) => median(rounds.map((round) => round[side]![field]))) as [number, number, number];
    const [[own, peer, bare], [ownCpu, peerCpu]] = [medians('perSecond'), medians('cpuMicroseconds')];
    bench.report.row(
      `${loadCase.what}, ${count(inboxes)} inboxes, ${loadCase.connections} at once`,
      `${times(own / peer)}: ${count(own)} a second, ntfy ${count(peer)}`,
      atLeast(own / peer, loadCase.ratio, '×'),
    );
    bench.report.row('  CPU for each', `${count(ownCpu)} µs, ntfy ${count(peerCpu)} µs`);
    bench.report.row('  A bare Node server', `${times(bare / peer)}: ${count(bare)} a second`);
  }
  const peak = `${count(peakMegabytes(mailroom.child))} MB, ntfy ${count(peakOfNtfy)} MB`;
  bench.report.row('Peak memory under this load', peak);
}
