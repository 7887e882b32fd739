import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DAY_MS } from '../../shared/platform/clock.ts';
import { TABLES } from '../../shared/platform/store.ts';
import { STORE_FORMAT } from '../../shared/platform/store-format.ts';
import { startFencedHub } from '../access/fenced-hub.ts';
import { PRIVATE } from '../access/furnish.ts';
import { ApiClient, ok, T } from '../support/api-client.ts';
import { isAboutOutside } from '../support/logs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { answerTo, folderOf, loadStore, PUBLIC_URL } from './kept-store.ts';

/** Every earlier format, and today's once it has been released. */
const FORMATS = Array.from({ length: STORE_FORMAT }, (_, index) => index + 1).filter(
  (format) => format < STORE_FORMAT || existsSync(folderOf(format)),
);

describe.each(FORMATS)('a store that was written in format %i', (format) => {
  const folder = folderOf(format);
  const [facts, ...reads] = readFileSync(join(folder, 'answers.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

  async function open(ports = {}) {
    const dataFolder = scratchFolder();
    loadStore(folder, dataFolder);
    const hub = await startFencedHub(dataFolder, {
      start: facts.now,
      ports: { publicUrl: PUBLIC_URL, ...ports },
    });
    onTestFinished(hub.stop);
    return hub;
  }

  it('gives every answer that it gave then', async () => {
    for (const table of TABLES)
      expect(readFileSync(join(folder, 'mailroom.sql'), 'utf8')).toContain(`('${table}:`);
    // No job runs, since the first would find that the outside servers are gone.
    const hub = await open({ nudges: { send: async () => {} } });
    for (const { operation, input, answer } of reads) {
      expect({ answer: await answerTo(hub, operation, input) }, operation).toMatchObject({ answer });
    }
  });

  it('goes on: its keys and links work, its timers fire, and its sealed secrets open', async () => {
    const hub = await open();
    const scout = new ApiClient(hub.url, facts.scoutKey);
    const { id } = await ok(scout.get('/v1/me'));
    await ok(scout.post(`/join/${facts.tokens.invite}`));
    await ok(scout.put(`/v1/upload/${facts.tokens.upload}`, 'late'));
    await ok(hub.owner.post(`${T}/approvals/${facts.approval}/approve`));
    expect(await ok(scout.get(`${T}/agents/scout/artifacts/draft-${PRIVATE}.txt`))).toContain('Draft');
    await ok(
      hub.owner.post(
        '/v1/messages',
        { to_agent_id: id, kind: 'update', body: 'Still here?' },
        { 'mailroom-team': 'acme', 'mailroom-agent': 'ash' },
      ),
    );
    await hub.advance(6 * DAY_MS);

    const sent = JSON.stringify(hub.outbound);
    const sealed = [
      facts.sourceKey,
      'secret-webhook-path',
      'secret-ntfy-token',
      'secret-push-path',
      'refresh_token=refresh-',
    ];
    for (const text of [...sealed, 'directive.due', 'Renew the passport']) expect(sent).toContain(text);
    expect((await ok(hub.owner.get('/v1/jobs/dead'))).items).toEqual([]);
    expect(hub.logs.filter((line) => /"error"|A job failed/.test(line) && !isAboutOutside(line))).toEqual([]);
  });

  it("lists a person's invites as suspended when their key is replaced, and confirms them", async () => {
    const hub = await open();
    await hub.advance(0);
    const status = async () => (await new ApiClient(hub.url).get(`/join/${facts.tokens.invite}`)).status;
    const invitesIn = ({ suspended }: any) => suspended.filter(({ kind }: any) => kind === 'invite');
    const rotate = () => ok(hub.owner.post(`${T}/agents/ash/rotate`));
    const rotated = await rotate();
    const [{ id }] = invitesIn(rotated);
    expect(await status()).toBe(410);
    await ok(new ApiClient(hub.url, rotated.key).post(`${T}/agents/ash/confirm`, { ids: [id] }));
    expect(await status()).toBe(200);
    expect(invitesIn(await rotate())).toHaveLength(1);
    expect(await status()).toBe(410);
    await hub.advance(8 * DAY_MS);
    expect(invitesIn(await rotate())).toEqual([]);
  });
});
