import { FairQueue, type Party } from '../fair-queue.ts';
import type { Accepting } from './accepting.ts';

const SLICE_MS = 10;
const MAX_WAITING_FOR_ONE = 1000;

/**
 * The local store answers at once, so requests that arrive together would all run before anybody else is heard.
 * This lets them start for one slice in each turn of the event loop, and lines up the rest fairly. A group with
 * nobody in the line need not join it while the slice lasts, so a bystander waits only for the work in hand.
 */
export function timeSlices(accepting: Accepting): (party: Party) => Promise<void> | undefined {
  const waiting = new FairQueue<() => void>(MAX_WAITING_FOR_ONE);
  let slice: { endMs: number; hasLineMoved: boolean } | undefined;

  function currentSlice(): NonNullable<typeof slice> {
    if (slice) return slice;
    setImmediate(() => {
      slice = undefined;
    });
    slice = { endMs: performance.now() + SLICE_MS, hasLineMoved: false };
    return slice;
  }

  const hasTimeLeft = (): boolean => currentSlice().endMs > performance.now();

  /** One immediate for each that waits, since Node runs what one has started before it runs the next. */
  function startLater(): void {
    const pause = accepting();
    if (pause) void pause.then(startLater);
    else setImmediate(startNext);
  }

  function startNext(): void {
    // The line moves in every slice, even one that newcomers have used up.
    if (accepting() || (currentSlice().hasLineMoved && !hasTimeLeft())) {
      startLater();
    } else {
      currentSlice().hasLineMoved = true;
      waiting.take()?.();
    }
  }

  return (party) => {
    if (!accepting() && !waiting.has(party.group) && hasTimeLeft()) return undefined;
    return new Promise((start) => {
      waiting.add(party, start);
      startLater();
    });
  };
}
