// Where directives are stored. Partition and field names are those of the first release.

import type { StoredText } from '../../kernel/jobs/stored-text.ts';
import { type Rows, rows, sortable } from '../../platform/rows.ts';
import type { Key } from '../../platform/store.ts';
import type { Directive } from './directive.ts';

/** Read it with `upgraded`: a row of the first release does not say who may see it. */
export type StoredDirective = Omit<Directive, 'privateTo'> & Partial<Pick<Directive, 'privateTo'>>;

/** Enough of a directive to filter and sort a list without reading it. */
export type Outline = Pick<
  Directive,
  | 'slug'
  | 'privateTo'
  | 'status'
  | 'priority'
  | 'assignee'
  | 'owner'
  | 'alsoFrom'
  | 'updatedAtMs'
  | 'blockedOn'
  | 'blockedOnPerson'
  | 'tags'
  | 'notBeforeMs'
  | 'snoozedUntilMs'
>;

/** An outline as it is stored. One of the first release has no privacy, tags or times to come. */
export type Entry = Omit<Outline, 'privateTo' | 'tags'> & Partial<Outline>;

export const isWhole = (entry: Entry): entry is Outline => entry.tags !== undefined;

/** A directive's place in one inbox. It only points: the directive and its ack rows are the truth. */
export interface InboxPointer extends Pick<Directive, 'slug' | 'assignee'> {
  isRead?: true;
  /** Its member has not been shown it since clearing answers about it. */
  awaitsLook?: true;
  /** When the inbox pointer of `EVERYONE` may go, each member having their own. */
  releaseAtMs?: number;
}

/** One member's ack of one directive, and for a broadcast its snooze and wake-up too. */
export interface AckRow {
  agent: string;
  epoch: number;
  ackedAtMs?: number;
  importedAtMs?: number;
  /** When an ack last cleared the member's answers instead. */
  clearedAtMs?: number;
  /** The rest is for broadcasts. `seat` is the sort key of the member's inbox pointer. */
  seat?: string;
  snoozedUntilMs?: number;
  /** Of the member's latest outcome, by which a repeat is known. */
  outcomeHash?: string;
  /** The latest wake-up, of the broadcast or of a snooze, that has been dealt with. */
  wokenAtMs?: number;
}

/** An imported file, kept so that it is exported unchanged for as long as it says what the hub holds. */
export interface Original {
  path: string;
  content: StoredText;
  /** The hash of the file that the hub would have written for the same facts. */
  meaning: string;
}

export const directivesOf = (team: string): Rows<StoredDirective> => rows('directives', 'directive', team);
export const ackRowsOf = (team: string, slug: string): Rows<AckRow> => rows('acks', 'shard', team, slug);
export const originalsOf = (team: string): Rows<Original> => rows('directives', 'original', team);

/** By `orderKey`. */
export const openEntries = (team: string): Rows<Entry> => rows('directives', 'open', team);
/** By `orderKey`. */
export const finishedEntriesFor = (team: string, assignee: string): Rows<Entry> =>
  rows('directives', 'finished-for', team, assignee);
/** By time. */
export const finishedEntries = (team: string): Rows<Entry> => rows('directives', 'finished', team);
/** By slug: those that are not yet complete. */
export const openBroadcasts = (team: string): Rows<Entry> => rows('directives', 'open-broadcast', team);

/** By the time from which each is shown. `EVERYONE` has an inbox pointer until a job has given each member one. */
export const pointersOf = (team: string, name: string): Rows<InboxPointer> =>
  rows('directives', 'seat', team, name);

export const pointerKey = (
  { team, slug, epoch }: Directive,
  name: string,
  fromMs: number,
): Key<InboxPointer> => pointersOf(team, name).at(`${sortable(fromMs)}/${slug}/${epoch}`);

/** Sorts first among a new member's pointers, and stands for the open broadcasts until it has one for each. */
export const NEWCOMER: InboxPointer = { slug: '/', assignee: '' };
export const newcomerKey = (team: string, name: string): Key<InboxPointer> => pointersOf(team, name).at('0');
