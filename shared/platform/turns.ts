import { FairQueue, type Party } from './fair-queue.ts';

const MAX_WAITING_FOR_ONE = 256;

/** Resolves at the party's turn, to the function that ends it. */
export type TakeTurn = (party: Party) => Promise<() => void>;

/** For work that needs much memory or time. So many run at once, and no party has more than half of them. */
export function turns(atOnce: number, maxWaitingForOne = MAX_WAITING_FOR_ONE): TakeTurn {
  const waiting = new FairQueue<() => void>(maxWaitingForOne);
  const running: string[] = [];
  const hasRoom = (id: string): boolean => running.filter((other) => other === id).length < atOnce / 2;

  function startNext(): void {
    if (running.length < atOnce) waiting.take(hasRoom)?.();
  }

  function end(id: string): void {
    running.splice(running.indexOf(id), 1);
    // Not at once, or others would wait for the end of this work and the start of the next together.
    setImmediate(startNext);
  }

  return (party) =>
    new Promise((resolve) => {
      waiting.add(party, () => {
        running.push(party.id);
        resolve(() => end(party.id));
      });
      startNext();
    });
}
