export interface Holding {
  add(amount: number): void;
  release(): void;
}

interface Held {
  holder: string;
  amount: number;
  drop(): void;
}

/**
 * Something that callers can keep for as long as they like, such as room for an unfinished body. Past `limit`,
 * whoever has most loses its oldest holding, so nobody is shut out by what another keeps.
 */
export function allowance(limit: number): (holder: string, drop: () => void) => Holding {
  const oldestFirst = new Set<Held>();
  const sums = new Map<string, number>();
  let total = 0;

  function count({ holder }: Held, amount: number): void {
    const sum = (sums.get(holder) ?? 0) + amount;
    if (sum > 0) sums.set(holder, sum);
    else sums.delete(holder);
    total += amount;
  }

  function release(held: Held): void {
    if (oldestFirst.delete(held)) count(held, -held.amount);
  }

  function dropOne(): void {
    const most = Math.max(...sums.values());
    for (const held of oldestFirst) {
      if (sums.get(held.holder) !== most) continue;
      release(held);
      held.drop();
      return;
    }
  }

  return (holder, drop) => {
    const held = { holder, amount: 0, drop };
    oldestFirst.add(held);
    return {
      add(amount) {
        if (!oldestFirst.has(held)) return;
        held.amount += amount;
        count(held, amount);
        while (total > limit) dropOne();
      },
      release: () => release(held),
    };
  };
}
