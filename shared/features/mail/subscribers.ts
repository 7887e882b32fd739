import { type Subscriber, subscribe } from '../../kernel/events/events.ts';
import { requestJob } from '../../kernel/jobs/job.ts';
import { memberRemoved } from '../teams/events.ts';
import { earlierMailIndexing } from './history/search-index.ts';
import { earlierInvitesNoting } from './household/earlier-invites.ts';
import { purgeMailbox } from './job-kinds.ts';
import { watchUrlRemoval } from './wake/watch.ts';

export const mailSubscribers: Subscriber[] = [
  subscribe(memberRemoved, 'mail', ({ params: { team, memberId }, finish }) =>
    finish((tx) => requestJob(tx, purgeMailbox, { team, memberId })),
  ),
  watchUrlRemoval,
  earlierMailIndexing,
  earlierInvitesNoting,
];
