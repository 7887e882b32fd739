import type { JobHandler } from '../../kernel/jobs/handler.ts';
import type { TargetKind } from '../notify/target-kind.ts';
import { fileExpiry } from './files/expiry.ts';
import { mailboxIndexing } from './history/search-index.ts';
import { mailboxPurging, teamPurging } from './retention/purge.ts';
import { spreading } from './sending/spread.ts';
import { earlierPushing } from './upgrade.ts';
import { pushing } from './wake/push.ts';

export const mailTimerJobs: JobHandler[] = [fileExpiry, mailboxIndexing, mailboxPurging, teamPurging];
export const mailDeliveryJobs = (kinds: readonly TargetKind[]): JobHandler[] => [
  pushing(kinds),
  spreading,
  earlierPushing,
];
