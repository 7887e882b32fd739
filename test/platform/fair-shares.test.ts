import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { FairQueue } from '../../shared/platform/fair-queue.ts';
import { watchAccepting } from '../../shared/platform/local/accepting.ts';
import { allowance } from '../../shared/platform/local/allowance.ts';
import { timeSlices } from '../../shared/platform/local/time-slices.ts';
import { longWork, type Pace } from '../../shared/platform/long-work.ts';
import { turns } from '../../shared/platform/turns.ts';
import { bareHub } from '../support/bare-hub.ts';

const party = (name: string) => ({ group: name[0]!, id: name });

describe('sharing the hub', () => {
  it('a queue serves groups in turn, and the parties of a group in turn', () => {
    const queue = new FairQueue<string>(3);
    const names = ['a1', 'a1', 'a1', 'a2', 'b1', 'b1'];
    for (const name of names) queue.add(party(name), name);
    expect(() => queue.add(party('a1'), 'a1')).toThrow('too many at once');
    expect(names.map(() => queue.take())).toEqual(['a1', 'b1', 'a2', 'b1', 'a1', 'a1']);
    expect([queue.has('a'), queue.has('b'), queue.take()]).toEqual([false, false, undefined]);
  });

  it('one party never has all the turns', async () => {
    const takeTurn = turns(2);
    const started: { name: string; end(): void }[] = [];
    const names = () => nextTurn().then(() => started.map(({ name }) => name));
    for (const name of ['a1', 'a1', 'b1', 'c1'])
      void takeTurn(party(name)).then((end) => started.push({ name, end }));
    expect(await names()).toEqual(['a1', 'b1']);
    started[1]!.end();
    expect(await names()).toEqual(['a1', 'b1', 'c1']);
    started[0]!.end();
    expect(await names()).toEqual(['a1', 'b1', 'c1', 'a1']);
  });

  it('long work that has failed keeps no turn, though one of its reads goes on', async () => {
    const { hub } = bareHub();
    let slowRead: Promise<void> | undefined;
    function failBesideRead(pace: Pace) {
      slowRead = nextTurn().then(pace.pause);
      return Promise.all([slowRead, Promise.reject(new Error('throttled'))]);
    }
    await expect(longWork(hub, party('a1'), failBesideRead)).rejects.toThrow('throttled');
    await slowRead;
    const next = longWork(hub, party('a1'), (pace) => pace.pause().then(() => 'ran'));
    expect(await Promise.race([next, nextTurn('waits')])).toBe('ran');
  });

  it('whoever holds most of an allowance loses its oldest holding', () => {
    const hold = allowance(10);
    const dropped: string[] = [];
    const take = (name: string, amount: number) => {
      const holding = hold(name[0]!, () => dropped.push(name));
      holding.add(amount);
      return holding;
    };
    take('c1', 10).release();
    take('a1', 3);
    for (const name of ['b1', 'b2', 'b3']) take(name, 2);
    expect(dropped).toEqual([]);
    take('a2', 2);
    expect(dropped).toEqual(['b1']);
  });

  /** Each piece of work takes longer than a slice. */
  function slicedWork() {
    let nowMs = 0;
    const now = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
    onTestFinished(() => now.mockRestore());
    const server = new EventEmitter();
    const giveWay = timeSlices(watchAccepting(server));
    const order: string[] = [];
    async function work(name: string) {
      await giveWay(party(name));
      order.push(name);
      nowMs += 20;
    }
    /** One in each turn, as Node accepts them. */
    async function accept(connections: number, eachMs: number) {
      for (let count = 0; count < connections; count++, await nextTurn()) {
        server.emit('connection');
        nowMs += eachMs;
      }
    }
    return { work, order, accept };
  }

  it('a latecomer is heard between the slices of a long line', async () => {
    const { work, order } = slicedWork();
    await work('a1');
    const line = Array.from({ length: 20 }, () => work('a1'));
    await nextTurn();
    await Promise.all([work('b1'), ...line]);
    expect(order).toHaveLength(22);
    expect(order.indexOf('b1')).toBeLessThan(4);
  });

  it('the line moves though a newcomer uses up every slice', async () => {
    const { work, order } = slicedWork();
    await work('a1');
    const newcomer = (async () => {
      for (let turn = 0; turn < 20; turn++) await nextTurn().then(() => work('b1'));
    })();
    await Promise.all([newcomer, ...Array.from({ length: 5 }, () => work('a1'))]);
    expect(order.lastIndexOf('a1')).toBeLessThan(12);
  });

  it('work waits while a burst of connections is accepted', async () => {
    const { work, order, accept } = slicedWork();
    const burst = accept(300, 0.05);
    const line = ['a1', 'a1', 'b1'].map(work);
    await burst;
    expect(order).toEqual([]);
    await Promise.all(line);
    expect(order).toEqual(['a1', 'b1', 'a1']);
  });

  it('the line moves though connections never stop coming', async () => {
    const { work, order, accept } = slicedWork();
    const flood = accept(300, 1);
    for (const name of ['a1', 'a1', 'a1']) void work(name);
    await flood;
    expect(order).toHaveLength(3);
  });
});
