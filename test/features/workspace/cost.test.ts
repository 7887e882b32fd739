import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DAY_MS } from '../../../shared/platform/clock.ts';
import { T } from '../../support/api-client.ts';
import { type LocalTestHub, ok, startLocalTestHub } from '../../support/hub.ts';
import { FILES, textAt } from './support.ts';

const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

async function fill(hub: LocalTestHub, batches: number[]) {
  for (const batch of batches) {
    const files = times(150, (index) => ({
      path: `${index % 2 ? 'session' : 'member/bob/archive'}/${batch}-${index}.md`,
    }));
    await ok(hub.owner.post(`${T}/backup/files`, { files }));
  }
}

describe('cost', () => {
  it('reads as much for a listing, changes and context in a large team as in a small one', async () => {
    const hub = await startLocalTestHub();
    const { ash, bob } = await hub.team({ people: ['ash'], agents: ['bob'] });
    await ok(ash.post(`${T}/directives`, { title: 'Ship it', assignee: 'bob' }));
    await ok(ash.post(`${T}/drops`, { to: 'bob', topic: 'hi', body: 'Hello' }));
    await ok(ash.post('/v1/messages', { to_agent_id: bob.id, kind: 'update', body: 'Hello' }));
    const measure = async () => {
      await hub.advance(2 * DAY_MS);
      for (const line of ['one', 'two']) await ok(bob.post(`${FILES}/progress.md`, line));
      const usages = [];
      for (const route of [
        'context',
        'files',
        'files?folder=member/bob',
        'files?folder=session&limit=10',
        'file-changes',
      ])
        usages.push(await hub.meter.measure(() => ok(bob.get(`${T}/${route}`))));
      return usages;
    };
    await fill(hub, [0]);
    const small = await measure();
    await fill(
      hub,
      times(20, (index) => index + 1),
    );
    const large = await measure();
    expect(large.map(({ rowsRead }) => rowsRead)).toEqual(small.map(({ rowsRead }) => rowsRead));
    expect(large.slice(1).map(({ rowsRead }) => rowsRead)).toEqual([9, 4, 11, 1]);
    for (const [context] of [small, large]) expect(context!.roundTrips).toBeLessThanOrEqual(3);
  });

  it('shares commits among appends made at once', async () => {
    const hub = await startLocalTestHub();
    await hub.team({});
    const append = (index: number) => ok(hub.owner.post(`${FILES}/notes.md`, `line ${index}`));
    const { commits } = await hub.meter.measure(() => Promise.all(times(100, append)));
    expect(new Set((await textAt(hub.owner, 'notes.md')).trimEnd().split('\n')).size).toBe(100);
    expect(commits).toBeLessThan(50);
  });

  it('stops growing index.md and log.md with each member of a crowd', async () => {
    const hub = await startLocalTestHub();
    await hub.team({});
    await Promise.all(times(120, (index) => ok(hub.owner.post(`${T}/agents`, { name: `agent-${index}` }))));
    await hub.settle();
    const index = await textAt(hub.owner, 'index.md');
    expect([index.match(/An agent\./g)?.length, index.match(/More members/g)?.length]).toEqual([50, 1]);
    expect((await textAt(hub.owner, 'log.md')).match(/Joined/g)).toHaveLength(51);
  });

  it('stores a growing file about once, not once for each version', async () => {
    const hub = await startLocalTestHub();
    await hub.team({});
    await ok(hub.owner.put(`${FILES}/notes.md`, 'x'.repeat(100_000)));
    for (let index = 0; index < 30; index++) await ok(hub.owner.post(`${FILES}/notes.md`, 'more'));
    await hub.advance(DAY_MS);
    const blobs = readdirSync(hub.dataFolder, { recursive: true, encoding: 'utf8' }).filter((path) =>
      path.endsWith('.blob'),
    );
    expect(blobs.map((path) => statSync(join(hub.dataFolder, path)).size)).toEqual([100_000]);
    expect(await textAt(hub.owner, 'notes.md')).toHaveLength(100_001 + 30 * 5);
  });
});

it('reads back every version after any run of edits and deletions', async () => {
  const hub = await startLocalTestHub();
  await hub.team({});
  const edit = fc.record({
    at: fc.nat(),
    cut: fc.nat(20),
    text: fc.string({ minLength: 1 }),
    kind: fc.nat(24),
  });
  const versions = new Map<number, string>();
  let text = '';
  for (const { at, cut, text: added, kind } of fc.sample(edit, { seed: 6, numRuns: 150, unbiased: true })) {
    const from = at % (text.length + 1);
    if (kind === 0) await hub.owner.delete(`${FILES}/a.md`);
    text =
      kind === 1 ? added : text.slice(0, from) + added.repeat(kind === 2 ? 8000 : 1) + text.slice(from + cut);
    versions.set((await ok(hub.owner.put(`${FILES}/a.md`, text))).file.version, text);
  }
  await hub.advance(DAY_MS);
  expect(versions.size).toBeGreaterThan(128);
  for (const [version, wanted] of versions)
    expect(await ok(hub.owner.get(`${FILES}/a.md?version=${version}`))).toBe(wanted);
});
