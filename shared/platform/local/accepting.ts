// Node accepts one connection in each turn of the event loop. If turns were full of work, a new caller would
// wait a whole turn for every connection ahead of its own. So work pauses while connections are accepted.

import type { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** About what a full backlog of 511 connections needs. */
const MAX_PAUSE_MS = 40;

/** A promise while more connections may be waiting, which resolves when work may go on. */
export type Accepting = () => Promise<void> | undefined;

export function watchAccepting(server: EventEmitter): Accepting {
  let accepted = 0;
  let pause: Promise<void> | undefined;
  let mayPause = true;

  async function untilNoneWaits(): Promise<void> {
    const endMs = performance.now() + MAX_PAUSE_MS;
    await nextTurn();
    for (let seen = 0; seen < accepted && performance.now() < endMs; await nextTurn()) seen = accepted;
    pause = undefined;
  }

  server.on('connection', async () => {
    accepted++;
    if (!mayPause) return;
    mayPause = false;
    pause = untilNoneWaits();
    await pause;
    // Work gets a turn between pauses, even if connections never stop coming.
    await nextTurn();
    mayPause = true;
  });
  return () => pause;
}
