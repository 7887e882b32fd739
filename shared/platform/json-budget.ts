import { ITEMS_PER_STEP, type Pace } from './long-work.ts';

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** A part of an answer that can be made smaller. */
export type Fit<T> = (maxBytes: number) => T;

/** Gives each part an equal share, and passes on what the small ones leave. */
export function shareOut<Parts extends Record<string, unknown>>(
  maxBytes: number,
  fits: { [Name in keyof Parts]: Fit<Parts[Name]> },
): Parts {
  const bySize = Object.entries<Fit<unknown>>(fits)
    .map(([name, fit]) => ({ name, fit, bytes: jsonBytes(fit(maxBytes)) }))
    .sort((a, b) => a.bytes - b.bytes);
  const parts: Record<string, unknown> = { ...fits };
  let leftBytes = maxBytes;
  for (const [index, { name, fit }] of bySize.entries()) {
    parts[name] = fit(Math.floor(leftBytes / (bySize.length - index)));
    leftBytes -= jsonBytes(parts[name]);
  }
  return parts as Parts;
}

/** A list whose items may be made only as they are read. An array will do. */
export type LazyList<Item> = Iterable<Item> & { length: number };

export function mapLazily<From, Item>(
  sources: readonly From[],
  make: (source: From) => Item,
): LazyList<Item> {
  return {
    length: sources.length,
    *[Symbol.iterator]() {
      for (const source of sources) yield make(source);
    },
  };
}

/** Each item, with the size of the list's JSON if it ended there. */
function* measured<Item>(items: Iterable<Item>): Generator<{ item: Item; bytes: number }, undefined> {
  let bytes = 1;
  for (const item of items) {
    bytes += jsonBytes(item) + 1;
    yield { item, bytes };
  }
}

/** The longest start of a list whose JSON takes at most `maxBytes`. */
export function fitItems<Item>(items: Iterable<Item>, maxBytes: number): Item[] {
  const fitting = [];
  for (const { item, bytes } of measured(items)) {
    if (bytes > maxBytes) break;
    fitting.push(item);
  }
  return fitting;
}

/** How many items each list has lost from its end, by the list's name. */
export type Omitted = Record<string, number>;

type Arrays<Lists> = { [Name in keyof Lists]: Lists[Name] extends Iterable<infer Item> ? Item[] : never };

/** Lists that share one answer, as in `shareOut`. `omitted` is set only if they do not all fit. */
export async function fitLists<Lists extends Record<string, LazyList<unknown>>>(
  pace: Pace,
  maxBytes: number,
  lists: Lists,
): Promise<Arrays<Lists> & { omitted?: Omitted }> {
  const growing = Object.entries(lists).map(([name, items]) => {
    const rest = measured(items);
    return { name, total: items.length, kept: [] as unknown[], bytes: 0, next: rest.next().value, rest };
  });
  const bytesWithNext = ({ next }: (typeof growing)[number]): number =>
    next?.bytes ?? Number.POSITIVE_INFINITY;
  // The list that stays smallest grows first, so hardly an item is made that is then left out.
  for (let [leftBytes, count] = [maxBytes, 1]; ; count++) {
    const list = growing.reduce((a, b) => (bytesWithNext(b) < bytesWithNext(a) ? b : a));
    const { next } = list;
    if (!next) break;
    const fits = next.bytes - list.bytes <= leftBytes;
    list.next = fits ? list.rest.next().value : undefined;
    if (!fits) continue;
    list.kept.push(next.item);
    leftBytes -= next.bytes - list.bytes;
    list.bytes = next.bytes;
    if (count % ITEMS_PER_STEP === 0) await pace.pause();
  }
  const omitted = growing.flatMap(({ name, total, kept }) =>
    kept.length < total ? [[name, total - kept.length]] : [],
  );
  return {
    ...(Object.fromEntries(growing.map(({ name, kept }) => [name, kept])) as Arrays<Lists>),
    ...(omitted.length > 0 && { omitted: Object.fromEntries(omitted) }),
  };
}
