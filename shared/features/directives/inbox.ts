// Reads a member's inbox through its pointers, and records what it is shown for the first time.

import type { Member } from '../../kernel/identity/member.ts';
import type { TeamCall } from '../../kernel/operations/operation.ts';
import { transact } from '../../kernel/transactions/transact.ts';
import { chunksOf } from '../../platform/chunks.ts';
import type { Hub } from '../../platform/hub.ts';
import { messageOf } from '../../platform/log.ts';
import { ITEMS_PER_STEP, type Pace } from '../../platform/long-work.ts';
import { readValues, scanPages, sortable } from '../../platform/rows.ts';
import type { Key, Partition, Range, Row } from '../../platform/store.ts';
import { MAX_WRITES } from '../../platform/store-limits.ts';
import { EVERYONE, inOrder } from './directive.ts';
import { renewClaims } from './presence.ts';
import { visibleTo } from './privacy.ts';
import { type InboxPointer, NEWCOMER, openBroadcasts, pointersOf } from './rows.ts';
import { type DirectiveState, isInInbox, readStates } from './state.ts';
import { record } from './timeline.ts';

const MARKS_PER_COMMIT = MAX_WRITES / 2;

export interface Reading {
  /** Whether the timeline gains a "read" for each directive that this member is shown for the first time. */
  marksRead: boolean;
}

const needsMark = ({ isRead, awaitsLook }: InboxPointer): boolean => !isRead || !!awaitsLook;

async function markSome(
  hub: Hub,
  team: string,
  name: string,
  pointers: readonly Row<InboxPointer>[],
): Promise<void> {
  let isFirstTry = true;
  await transact(hub, async (tx) => {
    const keyOf = ({ sort }: Row<InboxPointer>): Key<InboxPointer> => pointersOf(team, name).at(sort);
    if (isFirstTry) for (const row of pointers) tx.adopt(keyOf(row), row);
    isFirstTry = false;
    const current = await tx.getMany(pointers.map(keyOf));
    for (const [index, row] of pointers.entries()) {
      const pointer = current[index];
      if (!pointer || !needsMark(pointer)) continue;
      tx.put(keyOf(row), { ...pointer, isRead: true, awaitsLook: undefined });
      if (!pointer.isRead) record(tx, { team, slug: pointer.slug }, { type: 'read', agent: name });
    }
  });
}

/** An inbox must be readable while the store takes no writes, so a mark that fails waits for the next read. */
async function markRead(
  { hub, member: caller }: TeamCall,
  pace: Pace,
  member: Member,
  pointers: readonly Row<InboxPointer>[],
): Promise<void> {
  const { team, name, id } = member;
  const unread = pointers.filter(({ value }) => needsMark(value));
  const markAll = (some: readonly Row<InboxPointer>[]): Promise<unknown[]> =>
    Promise.all(chunksOf(some, MARKS_PER_COMMIT).map((chunk) => markSome(hub, team, name, chunk)));
  const commits: Promise<unknown>[] = [pace.inSteps(unread, markAll)];
  if (caller?.id === id) commits.push(transact(hub, (tx) => renewClaims(tx, member)));
  await Promise.all(commits).catch((error) =>
    hub.log('warn', 'A read was not recorded', { cause: messageOf(error) }),
  );
}

/** The first page is short, so that a long inbox holds little memory while it waits for its turn. */
async function readPointers(
  hub: Hub,
  pace: Pace,
  inbox: Partition<InboxPointer>,
  range: Range,
): Promise<Row<InboxPointer>[]> {
  const { rows, next } = await hub.store.query(inbox, { ...range, limit: ITEMS_PER_STEP });
  if (next === undefined) return rows;
  await pace.pause();
  for await (const page of scanPages(hub.store, inbox, { ...range, after: next })) {
    rows.push(...page);
    await pace.pause();
  }
  return rows;
}

/** What waits for a member, most urgent first, in two round trips. */
export async function readWaiting(
  call: TeamCall,
  pace: Pace,
  member: Member,
  reading: Reading,
): Promise<DirectiveState[]> {
  const { hub, team, member: caller } = call;
  const { name } = member;
  const nowMs = hub.clock.nowMs();
  const due = { to: sortable(nowMs + 1) };
  const [own, shared] = await Promise.all([
    readPointers(hub, pace, pointersOf(team.name, name), due),
    readValues(hub.store, pointersOf(team.name, EVERYONE), due),
  ]);
  const isNewcomer = own[0]?.value.slug === NEWCOMER.slug;
  const pointed = own.slice(isNewcomer ? 1 : 0);
  const broadcasts = isNewcomer ? await readValues(hub.store, openBroadcasts(team.name)) : [];
  const pointers = [...pointed.map(({ value }) => value), ...shared, ...broadcasts];
  const maySee = visibleTo(team, caller, member);
  const [states] = await Promise.all([
    pace.inSteps([...new Map(pointers.map((pointer) => [pointer.slug, pointer])).values()], (some) =>
      readStates(hub, team.name, some, maySee),
    ),
    reading.marksRead ? markRead(call, pace, member, pointed) : undefined,
  ]);
  return states
    .filter((state) => isInInbox(state, name, nowMs))
    .sort((a, b) => inOrder(a.directive, b.directive));
}
