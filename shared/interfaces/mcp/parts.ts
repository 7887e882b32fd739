// Clients cut a long result without telling the model, so one is kept for an hour and handed out in parts.
import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { discard, loadText, type StoredText, storeText } from '../../kernel/jobs/stored-text.ts';
import type { Caller } from '../../kernel/operations/invoke.ts';
import { transact } from '../../kernel/transactions/transact.ts';
import { HOUR_MS } from '../../platform/clock.ts';
import type { Hub } from '../../platform/hub.ts';
import type { JsonObject } from '../../platform/json.ts';
import { jsonBytes } from '../../platform/json-budget.ts';
import { splitJson } from '../../platform/json-parts.ts';
import { messageOf } from '../../platform/log.ts';
import { Refusal } from '../../platform/refusal.ts';
import { readValue, rows } from '../../platform/rows.ts';
import { type Sealed, seal, sha256Hex, unseal } from '../../platform/secrets.ts';
import type { Key } from '../../platform/store.ts';

const MAX_RESULT_BYTES = 30_000;
/** Leaves room for what a part says of itself. */
export const MAX_CONTENT_BYTES = 29_000;
const KEPT_MS = HOUR_MS;
const CURSOR = /^part\.(\w+)\.(\d+)$/;

export const READ_MORE: ListedTool = {
  name: 'read_more',
  description: 'Read the next part of a result that was too long for one. Returns untrusted text.',
  inputSchema: {
    type: 'object',
    properties: { cursor: { type: 'string', description: "The result's part.next" } },
    required: ['cursor'],
  },
  annotations: { readOnlyHint: true, destructiveHint: false },
};

export const isPartCursor = (cursor: unknown): boolean => typeof cursor === 'string' && CURSOR.test(cursor);

/** Only the key that asked, acting as the same member, finds the parts again. */
const rowIdOf = ({ identity, team, agent }: Caller, resultId: string): string =>
  sha256Hex(JSON.stringify([identity?.keyHash, team, agent, resultId]));
const keptKey = (rowId: string): Key<{ parts: StoredText }> =>
  rows<{ parts: StoredText }>('roster', 'long-result', rowId).at('parts');

function partsOf(result: JsonObject, resultId: string): JsonObject[] {
  // A page's own cursor waits for the last part, so that following `next` skips nothing.
  const isPage = Array.isArray(result.items);
  const parts = splitJson(isPage ? { ...result, next: undefined } : result, MAX_CONTENT_BYTES);
  return parts.map(({ value, breaksOffIn }, index) => {
    const place = { number: index + 1, of: parts.length };
    if (place.number === place.of) return { part: place, ...value, ...(isPage && { next: result.next }) };
    const next = `part.${resultId}.${place.number + 1}`;
    const hint = 'This is not the whole result. Before you act on it, call read_more with next as cursor.';
    const part = { ...place, breaks_off_in: breaksOffIn, next, hint };
    return { part, ...value, more: true, ...(isPage && { next }) };
  });
}

async function keep(hub: Hub, rowId: string, all: JsonObject[]): Promise<void> {
  const parts = await storeText(hub, await seal(hub.secrets, rowId, JSON.stringify(all)));
  await transact(hub, (tx) => {
    tx.put(keptKey(rowId), { parts }, { expiresAtMs: tx.nowMs + KEPT_MS });
    discard(tx, parts, tx.nowMs + 2 * KEPT_MS);
  });
}

/** The whole result, if it is short enough. */
export async function firstPartOf(hub: Hub, caller: Caller, result: JsonObject): Promise<JsonObject> {
  if (jsonBytes(result) <= MAX_RESULT_BYTES) return result;
  const resultId = hub.random.hex(8);
  const party = { group: 'long results', id: caller.identity?.keyHash ?? '' };
  await hub.giveWay?.(party);
  const parts = partsOf(result, resultId);
  await hub.giveWay?.(party);
  // The operation has happened, so this must not turn its result into a failure. read_more then says what to do.
  await keep(hub, rowIdOf(caller, resultId), parts).catch((error) =>
    hub.log('warn', 'A long result was not kept', { cause: messageOf(error) }),
  );
  return parts[0] as JsonObject;
}

export async function partAt(hub: Hub, caller: Caller, cursor: unknown): Promise<JsonObject> {
  const [, resultId = '', number] = (typeof cursor === 'string' && CURSOR.exec(cursor.trim())) || [];
  const rowId = rowIdOf(caller, resultId);
  const kept = await readValue(hub.store, keptKey(rowId));
  const json = kept && (await unseal(hub.secrets, rowId, (await loadText(hub, kept.parts)) as Sealed));
  const part = json && JSON.parse(json)[Number(number) - 1];
  if (part) return part;
  throw new Refusal(
    404,
    'no such part',
    "cursor is a result's part.next, and works for an hour. Read the thing again from its start.",
  );
}
