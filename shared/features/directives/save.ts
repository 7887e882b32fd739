// Saves a directive together with the index rows and the timer that follow from it.

import { cancelJob, requestJob } from '../../kernel/jobs/job.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { sortable } from '../../platform/rows.ts';
import type { Key } from '../../platform/store.ts';
import { keyId } from '../../platform/store-limits.ts';
import {
  awaitsAck,
  type Directive,
  isBroadcast,
  isClosed,
  isOpen,
  orderKey,
  owesDependents,
  visibleAtMs,
} from './directive.ts';
import { about, ringAlarm, stopWaking, syncBroadcast, tellDependents } from './job-kinds.ts';
import {
  directivesOf,
  type Entry,
  finishedEntries,
  finishedEntriesFor,
  type InboxPointer,
  type Outline,
  openBroadcasts,
  openEntries,
  pointerKey,
} from './rows.ts';
import { leaseEndMs, mayStall } from './work/holding.ts';
import { type WorkPointer, workRowOf } from './work/pointers.ts';

type IndexRow = [Key, Entry | InboxPointer | WorkPointer];

export const assigneePointerKey = (directive: Directive): Key<InboxPointer> =>
  pointerKey(directive, directive.assignee, visibleAtMs(directive));

/** Every row that points to a directive in this state, but for the inbox pointers of a broadcast's members. */
function indexRowsOf(directive: Directive | undefined): Map<string, IndexRow> {
  if (!directive) return new Map();
  const { team, slug, status, priority, assignee, owner, alsoFrom, updatedAtMs, privateTo } = directive;
  const { blockedOn, blockedOnPerson, tags, notBeforeMs, snoozedUntilMs } = directive;
  const entry: Outline = {
    slug,
    status,
    priority,
    assignee,
    owner,
    alsoFrom,
    updatedAtMs,
    blockedOn,
    blockedOnPerson,
    privateTo,
    tags,
    notBeforeMs,
    snoozedUntilMs,
  };
  const keys = isOpen(directive)
    ? [openEntries(team).at(orderKey(entry)), ...(isBroadcast(entry) ? [openBroadcasts(team).at(slug)] : [])]
    : [
        finishedEntriesFor(team, assignee).at(orderKey(entry)),
        finishedEntries(team).at(`${sortable(Math.max(0, updatedAtMs))}/${slug}`),
      ];
  const found = keys.map((key): IndexRow => [key, entry]);
  if (awaitsAck(directive)) found.push([assigneePointerKey(directive), { slug, assignee }]);
  const work = workRowOf(directive);
  if (work) found.push(work);
  return new Map(found.map((row) => [keyId(row[0]), row]));
}

function moveIndexRows(tx: Transaction, before: Directive | undefined, after: Directive | undefined): void {
  const [old, wanted] = [indexRowsOf(before), indexRowsOf(after)];
  for (const [id, [key]] of old) if (!wanted.has(id)) tx.delete(key);
  for (const [id, [key, value]] of wanted)
    if (JSON.stringify(old.get(id)?.[1]) !== JSON.stringify(value)) tx.put(key, value);
}

function nextAlarmMs(directive: Directive | undefined): number | undefined {
  if (!directive) return undefined;
  const whileOpen = isClosed(directive) ? [] : [directive.deadlineAlarmMs, directive.repeat?.nextAtMs];
  const unread = awaitsAck(directive) ? directive.unreadAlarmMs : undefined;
  const silence = mayStall(directive) ? directive.silence?.alarmMs : undefined;
  const times = [directive.wake?.atMs, unread, silence, leaseEndMs(directive), ...whileOpen].filter(
    (atMs) => atMs !== undefined,
  );
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** Changes whenever the members of a broadcast need other inbox pointers, or another wake-up. */
export const fanOutVersion = (directive: Directive | undefined): string | undefined =>
  directive && isBroadcast(directive) && !isClosed(directive)
    ? `${assigneePointerKey(directive).sort} ${directive.lastWake?.atMs}`
    : undefined;

/**
 * The one way in which a directive is written: its row, what points to it, and the jobs that follow.
 * `before` must have been read through `tx`. Without `after`, it is deleted.
 */
export function saveDirective(
  tx: Transaction,
  before: Directive | undefined,
  after: Directive | undefined,
): void {
  const params = about((after ?? before) as Directive);
  const key = directivesOf(params.team).at(params.slug);
  if (after) tx.put(key, after);
  else tx.delete(key);
  moveIndexRows(tx, before, after);
  const [oldAlarmMs, alarmMs] = [nextAlarmMs(before), nextAlarmMs(after)];
  if (oldAlarmMs !== alarmMs && oldAlarmMs !== undefined) cancelJob(tx, ringAlarm, params, oldAlarmMs);
  if (oldAlarmMs !== alarmMs && alarmMs !== undefined) requestJob(tx, ringAlarm, params, alarmMs);
  if (after?.wake && !awaitsAck(after)) requestJob(tx, stopWaking, params);
  if (after && owesDependents(after)) requestJob(tx, tellDependents, params);
  if (after && fanOutVersion(before) !== fanOutVersion(after)) requestJob(tx, syncBroadcast, params);
}
