import { clockSetBack } from '../../kernel/events/clock-set-back.ts';
import { type Subscriber, subscribe } from '../../kernel/events/events.ts';
import { storeUpgraded } from '../../kernel/events/store-upgraded.ts';
import { requestJob } from '../../kernel/jobs/job.ts';
import { memberJoined, memberRemoved } from '../teams/events.ts';
import { noteJoining, noteLeaving } from './layout/roster-pages.ts';
import { indexFiles } from './search/batches.ts';

export const workspaceSubscribers: Subscriber[] = [
  subscribe(memberJoined, 'workspace', ({ params, finish }) => finish((tx) => noteJoining(tx, params))),
  subscribe(memberRemoved, 'workspace', ({ params, finish }) => finish((tx) => noteLeaving(tx, params))),
  // New changes now sort among those that are indexed.
  subscribe(clockSetBack, 'workspace', ({ params: { team }, finish }) =>
    finish((tx) => requestJob(tx, indexFiles, { team, scope: 'drop' })),
  ),
  subscribe(storeUpgraded, 'workspace', ({ params: { team }, finish }) =>
    finish((tx) => requestJob(tx, indexFiles, { team, scope: 'all' })),
  ),
];
