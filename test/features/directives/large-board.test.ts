import { expect, it } from 'vitest';
import { directivesOf } from '../../../shared/features/directives/rows.ts';
import { HOUR_MS } from '../../../shared/platform/clock.ts';
import type { Hub } from '../../../shared/platform/hub.ts';
import { ITEMS_PER_STEP } from '../../../shared/platform/long-work.ts';
import { T } from '../../support/api-client.ts';
import { ok } from '../../support/hub.ts';
import { startLocalTeam, tell, timelineOf } from './support.ts';

const OPEN = 24;

it('cuts each overview to what one answer carries, least urgent first, and says so', async () => {
  const { hub, ash, alice, receiver } = await startLocalTeam();
  for (let index = 1; index < OPEN; index++)
    await tell(alice, 'ash', `${index} ${'t'.repeat(900)}`, { summary: 's'.repeat(25_000) });
  await tell(alice, 'ash', 'Urgent', { priority: 'P0' });
  expect(await ok(ash.get(`${T}/briefing`))).not.toHaveProperty('omitted');

  for (const [route, list, maxTransferBytes] of [
    ['briefing', 'inbox', 300_000],
    ['digest', 'blocked_on_you', 300_000],
    ['needs-me', 'items', 300_000],
    ['threads?for=ash', 'items', 10_000],
  ] as const) {
    Object.assign(hub.ports, { maxTransferBytes });
    const answer = await ok(ash.get(`${T}/${route}`));
    expect(JSON.stringify(answer).length).toBeLessThan(maxTransferBytes);
    expect(answer[list][0].title).toBe('Urgent');
    expect(answer[list].length + answer.omitted[list]).toBe(OPEN);
  }

  expect((await hub.cli(['briefing', 'acme', '-a', 'ash'])).stdout).toContain(`board: proposed=${OPEN}`);
  expect((await hub.cli(['digest', 'acme'])).stdout).toContain(`… and ${OPEN - 1} more`);
  const needed = await hub.cli(['needs-me', 'acme', '--agent', 'ash', '--json']);
  expect([needed.exitCode, JSON.parse(needed.stdout).health]).toEqual([3, 'DEGRADED']);
  const threads = await hub.cli(['threads', 'acme', '--for', 'ash', '--json']);
  expect(JSON.parse(threads.stdout).at(-1).type).toBe('threads-degraded');

  await ok(ash.put(`${T}/digest/schedules`, { schedule: 'every 1h' }));
  await hub.advance(HOUR_MS);
  const sent = receiver.requests.find(({ json }) => json.type === 'digest');
  expect(sent?.json.data.digest.omitted.blocked_on_you).toBeGreaterThan(0);
});

async function startWithOpenWork(total: number) {
  const team = await startLocalTeam();
  const files = Array.from({ length: total }, (_, index) => ({
    path: `task/open-${index}.md`,
    content: `---\ntags: [kind:directive]\nstatus: proposed\npriority: P${2 + (index % 2)}\nassignee: bob\nowner: alice\ntimestamp: ${new Date(index * 1000).toISOString()}\n---\n`,
  }));
  await ok(team.hub.owner.post(`${T}/directive-files`, { files }));
  await team.hub.settle();
  return team;
}

it('lets others in between the steps of a long view, which still comes whole and in order', async () => {
  const total = 2 * ITEMS_PER_STEP + 50;
  const { hub, bob } = await startWithOpenWork(total);
  const { store, giveWay } = hub.ports;
  let [sincePause, mostAtOnce] = [0, 0];
  const counting: Partial<Hub> = {
    giveWay(party) {
      sincePause = 0;
      return giveWay?.(party);
    },
    store: {
      ...store,
      getMany(keys) {
        sincePause += keys.filter(({ partition }) => partition === directivesOf('acme').partition).length;
        mostAtOnce = Math.max(mostAtOnce, sincePause);
        return store.getMany(keys);
      },
    },
  };
  Object.assign(hub.ports, counting);
  const newestFirst = Array.from({ length: total }, (_, index) => total - 1 - index);
  const inOrder = [0, 1].flatMap((odd) => newestFirst.filter((index) => index % 2 === odd));
  for (const [route, list] of [
    ['inbox', 'items'],
    ['briefing', 'inbox'],
    ['needs-me', 'items'],
    ['digest?human=bob', 'blocked_on_you'],
  ] as const) {
    const slugs = (await ok(bob.get(`${T}/${route}`)))[list].map(({ slug }: any) => slug);
    expect(slugs).toEqual(inOrder.map((index) => `open-${index}`));
  }
  expect(mostAtOnce).toBe(ITEMS_PER_STEP);
  expect(await timelineOf(bob, 'open-0')).toContain('read');
});

it("counts others' work from its index, without reading each directive", async () => {
  const total = 100;
  const { hub, ash } = await startWithOpenWork(total);
  for (const route of ['digest', 'threads', 'needs-me', 'needs'])
    expect((await hub.meter.measure(() => ok(ash.get(`${T}/${route}`)))).rowsRead).toBeLessThan(1.5 * total);
  expect((await ok(ash.get(`${T}/digest`))).per_agent).toContainEqual(
    expect.objectContaining({ agent: 'bob', open: { proposed: total } }),
  );
});
