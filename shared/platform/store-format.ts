// The row that says which release's format a store is in, and which master key it was sealed under.

import { createHmac, randomUUID } from 'node:crypto';
import { HOUR_MS } from './clock.ts';
import { readValue, rows } from './rows.ts';
import { type MasterKeys, oldestOf, type Secrets } from './secrets.ts';
import type { Key, Store } from './store.ts';

export const STORE_FORMAT = 2;

/** Longer than a deploy and its rollback, during which the earlier release's functions still start. */
export const DEPLOY_ENDS_WITHIN_MS = HOUR_MS;

export interface StoreFormat {
  format: number;
  /** Tells the master key of the last rotation from any other, without giving it away. */
  keyCheck?: string;
  /** Since when a later format's release has been running. */
  deployed?: { format: number; sinceMs: number };
  /** Set from when a later release first opens the store, until its features have been told. */
  isUpgradeUnannounced?: true;
}

export const storeFormatKey: Key<StoreFormat> = rows<StoreFormat>('roster', 'store').at('format');

export const keyCheckOf = (masterKey: Buffer): string =>
  createHmac('sha256', masterKey).update('key check').digest('hex');

/** 0 if the store's key is the newest, more while a rotation is unfinished, and -1 if it is none of these. */
export const placeOfKey = (keys: MasterKeys, keyCheck: string): number =>
  keys.map(keyCheckOf).indexOf(keyCheck);

/** Undefined for a new store. Refuses one that a later release wrote. */
export async function readStoreFormat(store: Store): Promise<StoreFormat | undefined> {
  const stored = await readValue(store, storeFormatKey);
  if (stored && stored.format > STORE_FORMAT) {
    throw new Error(
      `This data is in format ${stored.format}, written by a newer Mailroom; this one reads format ${STORE_FORMAT}. Upgrade Mailroom. The data was not changed.`,
    );
  }
  return stored;
}

/** If another process gets in first, the change is left to the next start. */
export async function updateStoreFormat(
  store: Store,
  change: (stored: StoreFormat) => Partial<StoreFormat>,
): Promise<void> {
  const row = await store.get(storeFormatKey);
  const stored = row?.value ?? { format: STORE_FORMAT };
  const json = JSON.stringify({ ...stored, ...change(stored) });
  if (json === JSON.stringify(row?.value)) return;
  await store.commit({
    token: randomUUID(),
    writes: [{ type: 'put', key: storeFormatKey, json, expect: row?.version ?? null }],
  });
}

/** Where functions are replaced one by one, the earlier release is shut out only once none of it can be left. */
export function raiseFormatAfterDeploy(store: Store, nowMs: number): Promise<void> {
  return updateStoreFormat(store, ({ format, deployed }) => {
    if (format >= STORE_FORMAT) return {};
    if (deployed?.format !== STORE_FORMAT)
      return { deployed: { format: STORE_FORMAT, sinceMs: nowMs }, isUpgradeUnannounced: true };
    return nowMs < deployed.sinceMs + DEPLOY_ENDS_WITHIN_MS
      ? {}
      : { format: STORE_FORMAT, deployed: undefined };
  });
}

/** For a platform that keeps the master key itself, where the first that is seen is the right one. */
export async function noteMasterKey(store: Store, secrets: Secrets): Promise<void> {
  const keyCheck = keyCheckOf(oldestOf(await secrets.masterKeys()));
  await updateStoreFormat(store, (stored) => ({ keyCheck: stored.keyCheck ?? keyCheck }));
}
