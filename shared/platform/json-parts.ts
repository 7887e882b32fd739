// Splits a JSON object into smaller ones of the same shape, which together hold all of it.
import { isObject, type JsonObject } from './json.ts';
import { fitItems, jsonBytes } from './json-budget.ts';
import { firstPart } from './text.ts';

/** Ids, names and times are repeated in each part, so that every part says what it belongs to. */
const MAX_REPEATED_BYTES = 200;
/** With less room than this, a value waits for the next part. */
const MIN_ROOM_BYTES = 1000;

/** On what is left of an object, so that the short end of a long text is not taken for such a field. */
const REPEATED = Symbol('repeated fields');

type Field = [name: string, value: unknown];

export interface Part {
  value: JsonObject;
  /** The path of the text or list that breaks off here and goes on in the next part, such as `items[0].body`. */
  breaksOffIn?: string;
}

interface Cut {
  taken: unknown;
  /** Undefined if all was taken. */
  rest?: unknown;
  path?: string;
}

/** A long start of the text whose JSON takes at most `maxBytes`. */
export function startThatFits(text: string, maxBytes: number): string {
  let start = firstPart(text, maxBytes);
  while (start && jsonBytes(start) > maxBytes)
    start = firstPart(start, Math.floor((start.length * maxBytes) / jsonBytes(start)));
  return start;
}

function cutText(text: string, maxBytes: number, path: string): Cut {
  const taken = startThatFits(text, maxBytes);
  return { taken, rest: text.slice(taken.length) || undefined, path };
}

/** An item is cut only if it is too large to come alone. */
function cutList(list: unknown[], maxBytes: number, path: string): Cut {
  const taken = fitItems(list, maxBytes);
  if (taken.length === list.length) return { taken };
  if (taken.length > 0) return { taken, rest: list.slice(taken.length), path };
  const first = cut(list[0], maxBytes - 2, `${path}[0]`);
  const rest = first.rest === undefined ? list.slice(1) : list.with(0, first.rest);
  return { taken: [first.taken], rest: rest.length > 0 ? rest : undefined, path: first.path ?? path };
}

const isShort = ([, value]: Field): boolean => jsonBytes(value) <= MAX_REPEATED_BYTES;

function cutObject(object: JsonObject & { [REPEATED]?: Field[] }, maxBytes: number, path: string): Cut {
  const fields = Object.entries(object).filter(([, value]) => value !== undefined);
  const repeated = object[REPEATED] ?? fitItems(fields.filter(isShort), maxBytes / 4);
  const others = fields.filter(([name]) => !repeated.some(([known]) => known === name));
  const taken = [...repeated];
  const cutBefore = (rest: Field[], at: string | undefined): Cut => ({
    taken: Object.fromEntries(taken),
    rest: { ...Object.fromEntries([...repeated, ...rest]), [REPEATED]: repeated },
    path: at,
  });
  let roomBytes = maxBytes - jsonBytes(repeated);
  for (const [index, [name, value]] of others.entries()) {
    roomBytes -= jsonBytes(name) + 2;
    if (index > 0 && roomBytes < MIN_ROOM_BYTES) return cutBefore(others.slice(index), undefined);
    const field = cut(value, roomBytes, path ? `${path}.${name}` : name);
    taken.push([name, field.taken]);
    if (field.rest !== undefined)
      return cutBefore([[name, field.rest], ...others.slice(index + 1)], field.path);
    roomBytes -= jsonBytes(field.taken);
  }
  return { taken: Object.fromEntries(taken) };
}

function cut(value: unknown, maxBytes: number, path: string): Cut {
  // Each part has to take something, or deep nesting would make parts without end.
  const roomBytes = Math.max(maxBytes, MAX_REPEATED_BYTES);
  if (typeof value === 'string') return cutText(value, roomBytes, path);
  if (Array.isArray(value)) return cutList(value, roomBytes, path);
  return isObject(value) ? cutObject(value, roomBytes, path) : { taken: value };
}

export function splitJson(object: object, maxBytes: number): Part[] {
  const parts: Part[] = [];
  for (let left: unknown = object; left !== undefined; ) {
    const { taken, rest, path } = cut(left, maxBytes, '');
    parts.push({ value: taken as JsonObject, breaksOffIn: path });
    left = rest;
  }
  return parts;
}
