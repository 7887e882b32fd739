import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { changesOf } from '../../shared/features/workspace/store/rows.ts';
import { nudgeOf } from '../../shared/kernel/jobs/job.ts';
import { readSegments } from '../../shared/kernel/search/segments.ts';
import { VARIABLES } from '../../shared/platform/aws/environment.ts';
import { chunksOf } from '../../shared/platform/chunks.ts';
import { MINUTE_MS } from '../../shared/platform/clock.ts';
import { readValue } from '../../shared/platform/rows.ts';
import {
  DEPLOY_ENDS_WITHIN_MS,
  STORE_FORMAT,
  storeFormatKey,
  updateStoreFormat,
} from '../../shared/platform/store-format.ts';
import { MAX_WRITES } from '../../shared/platform/store-limits.ts';
import { BUSY, expectToGoOn, resumeOutside } from '../stored-data/busy-store.ts';
import { BUSY_FOLDER, PUBLIC_URL, readRows } from '../stored-data/kept-store.ts';
import { MASTER_SECRET, OUTSIDE_HOST } from '../stored-data/outside.ts';
import { ok } from '../support/hub.ts';
import { type AwsHub, startAwsHub } from './support.ts';

async function setMasterKey({ world: { moto, deployment } }: AwsHub, SecretString: string) {
  const secret = deployment.find(process.env[VARIABLES.masterKeyArn]!)!;
  await moto.ensure(secret);
  await moto.call('secretsmanager', 'PutSecretValue', { SecretId: secret.name, SecretString });
}

/** Its rows and blobs, and the nudges that would be on their way. */
async function loadBusyStore(hub: AwsHub) {
  const { store, blobs, nudges } = hub.ports;
  await setMasterKey(hub, MASTER_SECRET);
  const rows = readRows(BUSY_FOLDER);
  for (const [index, batch] of chunksOf(rows, MAX_WRITES).entries())
    await store.commit({ token: `kept-${index}`, writes: batch.map((row) => ({ type: 'put', ...row })) });
  const folder = join(BUSY_FOLDER, 'blobs');
  for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' }))
    if (file.endsWith('.blob'))
      await blobs.put(file.replace(/\.blob$/, ''), readFileSync(join(folder, file)));
  for (const { json } of rows.filter(({ key }) => key.partition.startsWith('due/')))
    await nudges.send(nudgeOf(JSON.parse(json)), JSON.parse(json).dueAtMs);
}

it("goes on from the first release's tables in the middle of its work, with nothing lost or told twice", {
  timeout: 400_000,
}, async () => {
  const outside = await resumeOutside();
  const hub = await startAwsHub({ start: BUSY.now, publicUrl: PUBLIC_URL, allowedHosts: [OUTSIDE_HOST] });
  hub.queues.pause();
  await loadBusyStore(hub);
  hub.queues.resume();
  await hub.triggers.sweep();
  await expectToGoOn(hub, outside);
  const segments = await readSegments(hub.ports, changesOf({ team: 'crowd' }));
  expect(segments, 'the index of files, which nobody has searched').toMatchObject([{ isReady: true }]);
});

it("leaves the store open to the earlier release's functions until a deploy must have ended", async () => {
  const hub = await startAwsHub();
  const { store } = hub.ports;
  await updateStoreFormat(store, () => ({ format: STORE_FORMAT - 1 }));
  await hub.team({ agents: ['bob'] });
  const formats: unknown[] = [];
  for (const waitMs of [0, DEPLOY_ENDS_WITHIN_MS - MINUTE_MS, MINUTE_MS]) {
    await hub.advance(waitMs);
    await hub.triggers.sweep();
    formats.push((await readValue(store, storeFormatKey))!.format);
  }
  expect(formats).toEqual([STORE_FORMAT - 1, STORE_FORMAT - 1, STORE_FORMAT]);
});

it('fails doctor while the master key is not the one that it began with', async () => {
  const hub = await startAwsHub();
  async function failuresWith(secret: string) {
    await setMasterKey(hub, secret);
    await hub.restart();
    return (await ok(hub.owner.get('/v1/doctor'))).findings.filter(({ level }: any) => level === 'failure');
  }
  expect(await failuresWith(MASTER_SECRET)).toEqual([]);
  expect(await failuresWith('1'.repeat(64))).toMatchObject([{ text: expect.stringContaining('master key') }]);
  expect(await failuresWith(MASTER_SECRET)).toEqual([]);
});
