import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { jobsIn } from '../../../shared/kernel/jobs/job.ts';
import { shardsOf } from '../../../shared/kernel/jobs/sweep.ts';
import { DAY_MS, HOUR_MS, SECOND_MS } from '../../../shared/platform/clock.ts';
import { readValues } from '../../../shared/platform/rows.ts';
import type { Key } from '../../../shared/platform/store.ts';
import { startFencedHub } from '../../access/fenced-hub.ts';
import { addDeadJob, furnish, LONG_TEXT } from '../../access/furnish.ts';
import { type ApiClient, ok, T } from '../../support/api-client.ts';
import { startLocalTestHub } from '../../support/hub.ts';
import { isAboutOutside } from '../../support/logs.ts';
import { scratchFolder } from '../../support/scratch.ts';

/** These belong to the hub, or record that a name was used. */
const HUBS_OWN = /^(store|clock|shards|deleted-team)\b/;

it('leaves no row and no blob of a deleted team that had something of every feature', {
  timeout: 120_000,
}, async () => {
  const hub = await startFencedHub(scratchFolder());
  onTestFinished(hub.stop);
  const written = new Map<string, { key: Key; expires: boolean }>();
  const { store } = hub.ports;
  const commit = store.commit;
  store.commit = (request) => {
    for (const write of request.writes)
      if (write.type === 'put')
        written.set(JSON.stringify(write.key), { key: write.key, expires: !!write.expiresAtMs });
    return commit(request);
  };
  const { ash, ledger, temp, close } = await furnish(hub);
  onTestFinished(async () => void (await close()));
  await addDeadJob(hub);
  await ok(temp.post('/v1/broadcast', { kind: 'question', body: LONG_TEXT }));
  await ok(ash.delete(`${T}/agents/temp`));
  await ok(ledger.put(`${T}/files/artifact/large.txt`, LONG_TEXT));
  for (const text of [LONG_TEXT, LONG_TEXT.toUpperCase()])
    await ok(ash.put(`${T}/files/knowledge/gone.txt`, text));
  await ok(ash.delete(`${T}/files/knowledge/gone.txt`));
  const blobs = () =>
    readdirSync(join(hub.dataFolder, 'blobs'), { recursive: true, encoding: 'utf8' }).filter((name) =>
      name.endsWith('.blob'),
    );
  expect(blobs().length).toBeGreaterThan(4);
  expect(written.size).toBeGreaterThan(200);

  for (const team of ['acme', 'rivals']) await ok(hub.owner.delete(`/v1/teams/${team}?confirm=${team}`));
  async function rowsLeft() {
    const all = [...written.values()];
    const found = await store.getMany(all.map(({ key }) => key));
    return all.flatMap((row, index) =>
      found[index] && !HUBS_OWN.test(row.key.partition) ? { ...row, value: found[index].value } : [],
    );
  }
  await hub.advance(2 * HOUR_MS);
  const lasting = (await rowsLeft()).filter(
    ({ key, expires }) => !expires && !key.partition.startsWith('due/'),
  );
  expect(lasting).toEqual([]);
  expect((await rowsLeft()).filter(({ value }) => JSON.stringify(value).includes('hush'))).toEqual([]);
  expect(
    hub.logs.filter(
      (line) => line.includes('"level":"error"') && !line.includes('unknown') && !isAboutOutside(line),
    ),
  ).toEqual([]);
  await hub.advance(2 * DAY_MS);
  expect(blobs()).toEqual([]);
});

it("goes on where it stopped, when other teams' timers are too many for one run", async () => {
  const hub = await startLocalTestHub();
  const remind = (member: ApiClient, team: string, title: string, when: string) =>
    ok(member.post(`/v1/teams/${team}/directives`, { title, assignee: 'bob', when }));
  const [ours, theirs] = [
    await hub.team({ agents: ['bob'] }),
    await hub.team({ name: 'other', agents: ['bob'] }),
  ];
  await Promise.all(
    Array.from({ length: 800 }, (_, index) => remind(theirs.bob, 'other', `${index}`, '30d')),
  );
  await remind(ours.bob, 'acme', 'Hush', '60d');
  await ok(hub.owner.delete(`${T}?confirm=acme`));

  // A page of their timers takes most of a run's time.
  const { store } = hub.ports;
  const query = store.query;
  const pagesRead: string[] = [];
  store.query = async (partition, range) => {
    const page = await query(partition, range);
    if (partition.partition.startsWith('due/') && page.rows.length > 50) {
      pagesRead.push(page.rows[0]!.sort);
      hub.clock.jump(30 * SECOND_MS);
    }
    return page;
  };
  await hub.advance(HOUR_MS);
  store.query = query;
  expect(pagesRead.length).toBeGreaterThan(6);
  expect(pagesRead).toEqual([...new Set(pagesRead)]);
  const jobs = (
    await Promise.all(shardsOf(hub.ports).map((shard) => readValues(store, jobsIn(shard))))
  ).flat();
  expect(jobs.flatMap(({ params }) => (params.slug ? params.team : []))).toEqual(Array(800).fill('other'));
  await ok(hub.owner.post('/v1/teams', { name: 'acme' }));
});
