import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { expect, it, onTestFinished } from 'vitest';
import { MINUTE_MS } from '../../shared/platform/clock.ts';
import { ApiClient, ok } from '../support/api-client.ts';
import { startLocalPlatform } from '../support/local-platform.ts';
import { scratchFolder } from '../support/scratch.ts';
import { BUSY } from './busy-store.ts';
import { BUSY_FOLDER, loadStore } from './kept-store.ts';
import { MASTER_SECRET } from './outside.ts';

const MESSAGES = 1200;

/** Puts copies of its oldest message at the start of each log of team acme. */
function lengthenLogs(folder: string): void {
  const db = new Database(join(folder, 'mailroom.db'));
  db.exec(`
    WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < ${MESSAGES}),
      oldest AS (SELECT part, min(sort), version, json FROM rows WHERE part GLOB 'mail:log/acme/*' GROUP BY part)
    INSERT INTO rows
      SELECT part, printf('%016d', n), version, NULL, json_set(json, '$.id', n, '$.body', 'parcel ' || n || '.')
      FROM oldest, copy`);
  db.close();
}

it("indexes the first release's mail and files without a search", async () => {
  const folder = scratchFolder();
  loadStore(BUSY_FOLDER, folder);
  lengthenLogs(folder);
  writeFileSync(join(folder, 'master.key'), createHash('sha256').update(MASTER_SECRET).digest('hex'));
  const hub = await startLocalPlatform(folder, { start: BUSY.now, allowedHosts: [] });
  onTestFinished(hub.stop);
  await hub.advance(MINUTE_MS);

  async function search(key: string | undefined, path: string) {
    let items: unknown[] = [];
    const { rowsRead } = await hub.meter.measure(async () => {
      ({ items } = await ok(new ApiClient(hub.url, key).get(path)));
    });
    expect(rowsRead, path).toBeLessThan(60);
    return items;
  }
  for (const name of ['ada', 'bo', 'ed'])
    expect(await search(BUSY.keys[name], '/v1/history?direction=received&q=%22parcel+7.%22')).toContainEqual(
      expect.objectContaining({ body: 'parcel 7.' }),
    );
  expect(await search(hub.ownerKey, '/v1/teams/crowd/file-search?query=a26/progress')).toHaveLength(1);
});
