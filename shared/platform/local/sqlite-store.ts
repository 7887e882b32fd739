import Database from 'libsql';
import { LRUCache } from 'lru-cache';
import { chunksOf } from '../chunks.ts';
import type { Clock } from '../clock.ts';
import { messageOf } from '../log.ts';
import { firstFitting } from '../rows.ts';
import type { Commit, CommitOutcome, Key, Page, Partition, Range, Row, Store, Write } from '../store.ts';
import { StoreUnavailable } from '../store.ts';
import { assertKey, assertPartition, assertWrites, keyId, MAX_PAGE_BYTES } from '../store-limits.ts';
import { byBytes } from '../text.ts';
import { allowShrinking, shrink } from './free-space.ts';
import { type Listing, MAX_LISTED_BYTES, prepareStatements } from './statements.ts';

export interface SqliteStore extends Store {
  /** Frees the space of a batch of expired or deleted rows, which reads hide anyway. True if there may be more. */
  purgeExpired(): boolean;
  close(): void;
}

const MAX_PAGE_ROWS = 1000;
const MAX_LISTED_KEYS = 100;
/** More would keep requests waiting, and a sync is by then a small part of the cost. */
const MAX_WRITES_PER_SYNC = 500;
const PURGE_BATCH = 500;
const MAX_CACHE_BYTES = 4_000_000;
const MAX_CACHED_ROW_BYTES = 64_000;
const ENTRY_OVERHEAD_BYTES = 200;

/** A row as SQLite holds it. An empty list means that there is none. */
type StoredRow = [version: string, expiresAtMs: number | null, json: string] | [];

interface Queued {
  commit: Commit;
  resolve(outcome: CommitOutcome): void;
  reject(error: Error): void;
}

const partOf = ({ table, partition }: Partition): string => `${table}:${partition}`;

/** The caller must be the only process that writes the file. */
export function openSqliteStore(file: string, clock: Clock): SqliteStore {
  const db = new Database(file);
  allowShrinking(db);
  const statements = prepareStatements(db);
  // Exact, because every write updates it.
  const cache = new LRUCache<string, StoredRow>({
    maxSize: MAX_CACHE_BYTES,
    maxEntrySize: MAX_CACHED_ROW_BYTES,
    sizeCalculation: ([, , json = ''], id) => json.length + id.length + ENTRY_OVERHEAD_BYTES,
  });
  const queue: Queued[] = [];

  function liveRow(key: Key): StoredRow {
    const id = keyId(key);
    let stored = cache.get(id);
    if (!stored) {
      stored = (statements.row.get([partOf(key), key.sort]) ?? []) as StoredRow;
      cache.set(id, stored);
    }
    return (stored[1] ?? Number.POSITIVE_INFINITY) > clock.nowMs() ? stored : [];
  }

  function read<T>(key: Key<T>): Row<T> | undefined {
    assertKey(key);
    const stored = liveRow(key);
    return stored.length === 0
      ? undefined
      : { sort: key.sort, version: stored[0], value: JSON.parse(stored[2]) };
  }

  function listedRow<T>(
    { versions, bytes, values }: Listing<T, unknown>,
    index: number,
    key: Key<T>,
  ): Row<T> | undefined {
    if ((bytes[index] as number) > MAX_LISTED_BYTES) return read(key);
    return { sort: key.sort, version: versions[index] as string, value: values[index] as T };
  }

  /** Bypasses the cache, since a long list would only push out the rows that are worth keeping. */
  function readList<T>(keys: readonly Key<T>[]): (Row<T> | undefined)[] {
    keys.forEach(assertKey);
    const pairs = JSON.stringify(keys.map((key) => [partOf(key).toWellFormed(), key.sort.toWellFormed()]));
    const [text] = statements.many.get([pairs, clock.nowMs()]) as [string];
    const found = keys.map((): Row<T> | undefined => undefined);
    const listing: Listing<T, number> = JSON.parse(text);
    for (const [index, place] of listing.names.entries())
      found[place] = listedRow(listing, index, keys[place] as Key<T>);
    return found;
  }

  function query<T>(partition: Partition<T>, range: Range = {}): Page<T> {
    assertPartition(partition);
    let { from = '', to = null } = range;
    const { after = '' } = range;
    if (after && range.descending && (to === null || byBytes(after, to) < 0)) to = after;
    if (after && !range.descending && byBytes(after, from) > 0) from = after;
    const limit = Math.min(range.limit ?? MAX_PAGE_ROWS, MAX_PAGE_ROWS);
    const statement = range.descending ? statements.descending : statements.ascending;
    const [text] = statement.get([partOf(partition), from, to, after, clock.nowMs(), limit]) as [string];
    const page: Page<T> = { rows: [] };
    let bytes = 0;
    const listing: Listing<T, string> = JSON.parse(text);
    for (const [index, sort] of listing.names.entries()) {
      const row = listedRow(listing, index, { table: partition.table, partition: partition.partition, sort });
      if (row) page.rows.push(row);
      bytes += listing.bytes[index] as number;
      if (bytes < MAX_PAGE_BYTES && index + 1 < limit) continue;
      page.next = sort;
      break;
    }
    return page;
  }

  function write(change: Exclude<Write, { type: 'check' }>, token: string): void {
    const { key } = change;
    const stored: StoredRow = change.type === 'put' ? [token, change.expiresAtMs ?? null, change.json] : [];
    (change.type === 'put' ? statements.upsert : statements.remove).run([partOf(key), key.sort, ...stored]);
    // A row that was written unread, such as a message, would only push out those that are read again and again.
    if (change.expect === undefined) cache.delete(keyId(key));
    else cache.set(keyId(key), stored);
  }

  function apply({ token, writes }: Commit): CommitOutcome {
    if (writes.some(({ key, expect }) => expect !== undefined && expect !== (liveRow(key)[0] ?? null)))
      return 'conflict';
    for (const change of writes) if (change.type !== 'check') write(change, token);
    return 'done';
  }

  /** The commits that wait share one sync. It never yields, so no read sees a write before it is durable. */
  function flush(): void {
    const fitting = firstFitting(queue, MAX_WRITES_PER_SYNC, ({ commit }) => commit.writes.length);
    const group = queue.splice(0, fitting.length);
    if (group.length === 0) return;
    if (queue.length > 0) setImmediate(flush);
    try {
      db.exec('BEGIN IMMEDIATE');
      const outcomes = group.map(({ commit }) => apply(commit));
      db.exec('COMMIT');
      for (const [index, outcome] of outcomes.entries()) group[index]?.resolve(outcome);
    } catch (error) {
      cache.clear();
      if (db.inTransaction) db.exec('ROLLBACK');
      const failure = new StoreUnavailable(`The data could not be written (${messageOf(error)}).`, {
        cause: error,
      });
      for (const { reject } of group) reject(failure);
    }
  }

  return {
    get: async (key) => read(key),
    getMany: async (keys) =>
      keys.length <= MAX_LISTED_KEYS ? keys.map(read) : chunksOf(keys, MAX_LISTED_KEYS).flatMap(readList),
    query: async (partition, range) => query(partition, range),
    commit: (commit) =>
      new Promise((resolve, reject) => {
        assertWrites(commit.writes);
        // A request can outlive the server, and libsql aborts the process if it is used once closed.
        if (!db.open) throw new StoreUnavailable('The hub is stopping.');
        if (queue.push({ commit, resolve, reject }) === 1) setImmediate(flush);
      }),
    purgeExpired: () =>
      statements.purge.run([clock.nowMs(), PURGE_BATCH]).changes === PURGE_BATCH || shrink(db),
    close() {
      while (queue.length > 0) flush();
      try {
        db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
      } catch {
        // With no room to fold the log into the file, the log stays, and the next start reads it.
      }
      db.close();
    },
  };
}
