import type Database from 'libsql';

export const MAX_LISTED_BYTES = 4096;
const PAGE_CACHE_KIB = 4096;

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA cache_size = -${PAGE_CACHE_KIB};
  CREATE TABLE IF NOT EXISTS rows (
    part TEXT NOT NULL, sort TEXT NOT NULL, version TEXT NOT NULL, expires_at_ms INTEGER, json TEXT NOT NULL,
    PRIMARY KEY (part, sort)
  );
  CREATE INDEX IF NOT EXISTS rows_by_expiry ON rows (expires_at_ms) WHERE expires_at_ms IS NOT NULL;`;

/** Rows, column by column. A large value is null here, so that no list holds many that it will not use. */
export interface Listing<T, Name> {
  names: Name[];
  versions: string[];
  bytes: number[];
  values: (T | null)[];
}

/** A `Listing` as one JSON text, since each call into SQLite and each parse costs more than its bytes do. */
const listing = (name: string): string => `concat(
  '{"names":', json_group_array(${name}),
  ',"versions":', json_group_array(version),
  ',"bytes":', json_group_array(octet_length(json)),
  ',"values":[', group_concat(iif(octet_length(json) > ${MAX_LISTED_BYTES}, 'null', json)), ']}'
)`;

const IS_LIVE = '(expires_at_ms IS NULL OR expires_at_ms > ?)';

/** A blob sorts after all text, so it stands for a range with no end. */
const selectPage = (order: string): string => `
  SELECT ${listing('sort')}
  FROM (
    SELECT sort, version, json FROM rows
    WHERE part = ? AND sort BETWEEN ? AND ifnull(?, x'') AND sort <> ? AND ${IS_LIVE}
    ORDER BY sort ${order} LIMIT ?
  )`;

/** Takes a JSON list of `[part, sort]`, and names each row that it finds by its place in that list. */
const SELECT_MANY = `
  SELECT ${listing('place')}
  FROM (SELECT key AS place, value AS pair FROM json_each(?)) CROSS JOIN rows
  WHERE part = pair ->> 0 AND sort = pair ->> 1 AND ${IS_LIVE}`;

export type Statements = Record<
  'row' | 'many' | 'ascending' | 'descending' | 'upsert' | 'remove' | 'purge',
  Database.Statement
>;

export function prepareStatements(db: Database.Database): Statements {
  db.exec(SCHEMA);
  return {
    row: db.prepare('SELECT version, expires_at_ms, json FROM rows WHERE part = ? AND sort = ?').raw(),
    many: db.prepare(SELECT_MANY).raw(),
    ascending: db.prepare(selectPage('ASC')).raw(),
    descending: db.prepare(selectPage('DESC')).raw(),
    upsert: db.prepare(
      `INSERT INTO rows VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET version = excluded.version, expires_at_ms = excluded.expires_at_ms, json = excluded.json`,
    ),
    remove: db.prepare('DELETE FROM rows WHERE part = ? AND sort = ?'),
    purge: db.prepare(
      'DELETE FROM rows WHERE rowid IN (SELECT rowid FROM rows WHERE expires_at_ms <= ? LIMIT ?)',
    ),
  };
}
