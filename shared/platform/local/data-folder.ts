// Opens the three parts of a data folder, and refuses parts that do not belong together.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Clock } from '../clock.ts';
import { type MasterKeys, oldestOf } from '../secrets.ts';
import { keyCheckOf, placeOfKey, readStoreFormat, STORE_FORMAT, updateStoreFormat } from '../store-format.ts';
import { type FileBlobs, fileBlobs } from './file-blobs.ts';
import { blobsOfFormat1, fitsFormat1 } from './format-1.ts';
import { removeDrafts } from './free-space.ts';
import { type KeyFile, keyFile, readKeys, writeWithNewKey } from './key-file.ts';
import { openSqliteStore, type SqliteStore } from './sqlite-store.ts';

const RESTORE = 'Restore it from the backup that the rest of the data came from';

export interface DataFolder {
  store: SqliteStore;
  blobs: FileBlobs;
  keys: KeyFile;
}

export const partsOf = (folder: string): Record<'store' | 'blobs' | 'key', string> => ({
  store: join(folder, 'mailroom.db'),
  blobs: join(folder, 'blobs'),
  key: join(folder, 'master.key'),
});

const lostStore = (file: string): Error =>
  new Error(
    `${file} is missing or empty, though a hub has used this folder. ${RESTORE}, or start afresh in an empty folder.`,
  );

async function readFittingKeys(folder: string, keyCheck: string | undefined): Promise<MasterKeys> {
  const { store, key } = partsOf(folder);
  const keys = await readKeys(key);
  if (!keys) throw new Error(`${key} is missing or damaged. ${RESTORE}.`);
  if (keyCheck ? placeOfKey(keys, keyCheck) >= 0 : fitsFormat1(store, keys)) return keys;
  throw new Error(
    `${key} belongs to another hub, or is from before a rotation, and does not open this one's secrets. ${RESTORE}.`,
  );
}

/** What `openDataFolder` would refuse, this refuses too, but it changes nothing. Returns the blobs that are lost. */
export async function inspectDataFolder(folder: string, clock: Clock): Promise<string[]> {
  const parts = partsOf(folder);
  const store = openSqliteStore(parts.store, clock);
  try {
    const stored = await readStoreFormat(store);
    if (!stored) throw lostStore(parts.store);
    await readFittingKeys(folder, stored.keyCheck);
    const blobs = fileBlobs(parts.blobs, store);
    if (stored.format > 1) return await blobs.lost();
    const lost: string[] = [];
    for (const name of blobsOfFormat1(parts.store))
      if ((await blobs.sizeBytes(name)) === undefined) lost.push(name);
    return lost;
  } finally {
    store.close();
  }
}

/** Also brings the folder to this release's format. */
export async function openDataFolder(folder: string, clock: Clock): Promise<DataFolder> {
  await removeDrafts(folder);
  const parts = partsOf(folder);
  const wasUsed = existsSync(parts.key) || existsSync(parts.blobs);
  if (wasUsed && !existsSync(parts.store)) throw lostStore(parts.store);
  const store = openSqliteStore(parts.store, clock);
  try {
    const { format, keyCheck } = (await readStoreFormat(store)) ?? {};
    if (wasUsed && !format) throw lostStore(parts.store);
    if (!wasUsed && !keyCheck && format !== 1) {
      // In this order, so that a first start that is cut short can be repeated.
      await updateStoreFormat(store, () => ({}));
      await writeWithNewKey(parts.key);
    }
    const keys = await readFittingKeys(folder, keyCheck);
    const blobs = fileBlobs(parts.blobs, store);
    if (format === 1) await blobs.list(blobsOfFormat1(parts.store).map((name) => ({ name })));
    await updateStoreFormat(store, (stored) => ({
      ...(stored.format < STORE_FORMAT && { isUpgradeUnannounced: true }),
      format: STORE_FORMAT,
      keyCheck: keyCheck ?? keyCheckOf(oldestOf(keys)),
    }));
    return { store, blobs, keys: keyFile(parts.key, keys) };
  } catch (error) {
    store.close();
    throw error;
  }
}
