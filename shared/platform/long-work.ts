// Work that grows with a team, such as a view of all that is open, goes in steps and lets others in between them.

import { chunksOf } from './chunks.ts';
import type { Party } from './fair-queue.ts';
import { type Hub, perHub } from './hub.ts';
import { turns } from './turns.ts';

/** Few enough to be read, or written out, in a few milliseconds. */
export const ITEMS_PER_STEP = 200;
const AT_ONCE = 2;

export interface Pace {
  /** Lets others go first. Paused work holds on to its memory, so the first pause also waits for a turn. */
  pause(): Promise<void>;
  /** Gives `work` the items a step at a time, and joins its results. Work of one step never pauses. */
  inSteps<Item, Result>(
    items: readonly Item[],
    work: (some: readonly Item[]) => Result[] | Promise<Result[]>,
  ): Promise<Result[]>;
}

const longTurn = perHub(() => turns(AT_ONCE));

/** Long work inside other long work must use the same `pace`, or it would wait for a turn that it holds itself. */
export async function longWork<T>(hub: Hub, party: Party, work: (pace: Pace) => Promise<T>): Promise<T> {
  let turn: Promise<() => void> | undefined;
  let isOver = false;
  const pace: Pace = {
    async pause() {
      // One of several reads can go on after another has failed the work. Nobody would end its turn.
      if (!isOver) turn ??= longTurn(hub)(party);
      await turn;
      await hub.giveWay?.(party);
    },
    async inSteps(items, step) {
      // Where nobody else is served, steps would only add round trips.
      if (!hub.giveWay || items.length <= ITEMS_PER_STEP) return step(items);
      const results = [];
      for (const some of chunksOf(items, ITEMS_PER_STEP)) {
        await pace.pause();
        results.push(...(await step(some)));
      }
      return results;
    },
  };
  try {
    const result = await work(pace);
    // Writing the result out is a step of its own.
    if (turn) await pace.pause();
    return result;
  } finally {
    isOver = true;
    // A turn that was refused has failed the work already.
    turn?.then(
      (end) => end(),
      () => {},
    );
  }
}
