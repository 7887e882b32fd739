// The least that one Node thread can do with SQLite: no key, no validation, no framework, and one row for a message.
// It shows how much of a gap to ntfy is Mailroom's own.

import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import Database from 'libsql';

const db = new Database(process.argv[2]!);
db.exec(`
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  CREATE TABLE messages (inbox TEXT, json TEXT);
  CREATE INDEX by_inbox ON messages (inbox);`);
const insert = db.prepare('INSERT INTO messages VALUES (?, ?)');
const select = db.prepare("SELECT group_concat(json || char(10), '') FROM messages WHERE inbox = ?").raw();
const waiting: { inbox: string; json: string; response: ServerResponse }[] = [];

function commitWaiting() {
  db.exec('BEGIN IMMEDIATE');
  for (const { inbox, json } of waiting) insert.run([inbox, json]);
  db.exec('COMMIT');
  for (const { response, json } of waiting.splice(0)) response.end(json);
}

const server = createServer(async (request, response) => {
  const inbox = request.url!.split('/')[1]!;
  if (request.method === 'GET') return response.end((select.get([inbox]) as [string])[0]);
  const json = JSON.stringify({ inbox, sentAt: Date.now(), body: await text(request) });
  if (waiting.push({ inbox, json, response }) === 1) setImmediate(commitWaiting);
});
server.listen(0, '127.0.0.1', () => process.send!((server.address() as AddressInfo).port));
