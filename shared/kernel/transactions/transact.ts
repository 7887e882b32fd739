// Decides a change and commits it whole. A lane is a queue of changes that share commits.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Hub, perHub } from '../../platform/hub.ts';
import { messageOf } from '../../platform/log.ts';
import { OutcomeUnknown, StoreUnavailable } from '../../platform/store.ts';
import { assertWrites, MAX_COMMIT_BYTES, MAX_WRITES } from '../../platform/store-limits.ts';
import { Transaction } from './transaction.ts';

/** May run several times, so it must have no effect outside its transaction that cannot be repeated. */
export type Decide<T> = (tx: Transaction) => Promise<T> | T;

const MAX_DECISIONS = 40;
const MAX_RESENDS = 8;
const MAX_PAUSE_MS = 250;

function backOff(hub: Hub, attempt: number): Promise<void> {
  return hub.clock.pause(hub.random.fraction() * Math.min(MAX_PAUSE_MS, 2 ** attempt));
}

/** False if a condition failed, and so the change must be decided again. */
async function land(tx: Transaction): Promise<boolean> {
  const { hub } = tx;
  const writes = [...tx.writes.values()];
  if (writes.every((write) => write.type === 'check')) return true;
  const commit = { token: hub.random.id(), writes };
  let outcome = await hub.store.commit(commit);
  for (let resends = 1; outcome === 'unknown'; resends++) {
    if (resends > MAX_RESENDS) throw new OutcomeUnknown('The store did not confirm the change.');
    await backOff(hub, resends);
    // A refused resend says nothing of the first try.
    outcome = await hub.store.commit(commit).catch(() => 'unknown' as const);
  }
  return outcome === 'done';
}

async function runEffects({ hub, effects }: Transaction): Promise<void> {
  if (effects.size === 0) return;
  for (const result of await Promise.allSettled([...effects.values()].map(async (effect) => effect()))) {
    if (result.status === 'rejected')
      hub.log('warn', 'A step after a commit failed', { cause: messageOf(result.reason) });
  }
}

async function commitAlone<T>(hub: Hub, decide: Decide<T>): Promise<T> {
  for (let attempt = 1; attempt <= MAX_DECISIONS; attempt++) {
    const tx = new Transaction(hub);
    const result = await decide(tx);
    if (await land(tx)) {
      await runEffects(tx);
      return result;
    }
    await backOff(hub, attempt);
  }
  throw new StoreUnavailable('Too many changes are competing for the same rows.');
}

interface Waiting {
  decide: Decide<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Decides as many waiting changes as fit one commit. Returns what tells each caller its result. */
async function decideTogether(group: Transaction, queue: readonly Waiting[]): Promise<(() => void)[]> {
  const answers: (() => void)[] = [];
  let bytes = 0;
  for (const { decide, resolve, reject } of queue.slice(0, MAX_WRITES)) {
    const tx = new Transaction(group.hub, group);
    try {
      const result = await decide(tx);
      bytes += assertWrites([...tx.writes.values()]);
      const added = [...tx.writes.keys()].filter((id) => !group.writes.has(id)).length;
      if (added > group.room || bytes > MAX_COMMIT_BYTES) break;
      group.absorb(tx);
      answers.push(() => resolve(result));
    } catch (error) {
      answers.push(() => reject(error));
    }
  }
  return answers;
}

const lanesOf = perHub(() => new Map<string, Waiting[]>());

async function drainLane(hub: Hub, lane: string, queue: Waiting[]): Promise<void> {
  while (queue.length > 0) {
    // Requests that arrived in the same turn get to join.
    await nextTurn();
    await hub.giveWay?.({ group: lane, id: '' });
    let answers: (() => void)[] = [];
    try {
      await commitAlone(hub, async (group) => {
        answers = await decideTogether(group, queue);
      });
      queue.splice(0, answers.length);
      for (const answer of answers) answer();
    } catch (error) {
      for (const waiting of queue.splice(0, answers.length)) waiting.reject(error);
    }
  }
  lanesOf(hub).delete(lane);
}

/**
 * Decides a change and commits it whole, deciding again while other changes get in first.
 * Changes of one process that name the same `lane` take turns and share commits instead of
 * competing, which suits a hot row. One in a lane must not wait for another in that lane.
 */
export function transact<T>(hub: Hub, decide: Decide<T>, lane?: string): Promise<T> {
  if (lane === undefined) return commitAlone(hub, decide);
  return new Promise<T>((resolve, reject) => {
    const waiting: Waiting = { decide, resolve, reject };
    const queue = lanesOf(hub).get(lane);
    if (queue) {
      queue.push(waiting);
    } else {
      const started = [waiting];
      lanesOf(hub).set(lane, started);
      void drainLane(hub, lane, started);
    }
  });
}
