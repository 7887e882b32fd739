import { isObject, type JsonObject } from '../../platform/json.ts';

/** That a list or a file is empty is the answer. */
const ALWAYS_KEPT = ['items', 'text'];

const isEmpty = (value: unknown): boolean =>
  (value ?? '') === '' ||
  (typeof value === 'object' && (Array.isArray(value) ? value : Object.keys(value as object)).length === 0);

function pruned(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(pruned);
  if (!isObject(value)) return value;
  const kept: JsonObject = {};
  for (const name of Object.keys(value)) {
    const field = pruned(value[name]);
    if (!isEmpty(field) || (field !== null && ALWAYS_KEPT.includes(name))) kept[name] = field;
  }
  return kept;
}

/** A model pays for every word. A result that would then say nothing, such as `{directive: null}`, stays as it is. */
export function withoutEmptyFields(result: object): object {
  const short = pruned(result) as JsonObject;
  return isEmpty(short) ? result : short;
}
