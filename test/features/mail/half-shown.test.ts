import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { LogEntry } from '../../../shared/features/mail/boxes.ts';
import { extendLog, readTail } from '../../../shared/features/mail/inbox/append.ts';
import { collect, markShown } from '../../../shared/features/mail/inbox/collect.ts';
import { transact } from '../../../shared/kernel/transactions/transact.ts';
import { MemoryStore } from '../../simulation/world/memory-store.ts';
import { bareHub } from '../../support/bare-hub.ts';

const BOX = { team: 'acme', id: 'theo' };
const IDS = [10, 20, 30, 40];
/** The inbox's tail is one more. */
const ROWS = [...IDS.keys(), IDS.length];

it("a cursor skips no mail while a commit's rows appear one by one, out of order", async () => {
  const { hub: ports, clock } = bareHub();
  const anyOrder = fc.shuffledSubarray(ROWS, { minLength: ROWS.length });
  const readsEachOnce = fc.asyncProperty(anyOrder, async (order) => {
    const store = new MemoryStore(clock);
    const hub = { ...ports, store };
    let reveals: (() => void)[] = [];
    const commitAtOnce = store.commit;
    store.commit = async (commit) => {
      reveals = store.apply(commit)!;
      return 'done';
    };
    await transact(hub, async (tx) => {
      for (const id of IDS) {
        extendLog(tx, BOX, await readTail(tx, BOX), { id, body: 'Hello' } as LogEntry);
      }
    });
    store.commit = commitAtOnce;
    expect(reveals).toHaveLength(ROWS.length);

    const read: number[] = [];
    for (const row of order) {
      reveals[row]!();
      const request = { afterId: read.at(-1) ?? 0, retentionMs: undefined };
      const { entries } = await transact(hub, (tx) => collect(tx, BOX, request));
      await transact(hub, (tx) => markShown(tx, BOX, entries.at(-1)));
      read.push(...entries.map(({ id }) => id));
    }
    expect(read).toEqual(IDS);
  });
  await fc.assert(readsEachOnce, { seed: 3 });
});
