import { checkArrivals } from '../../kernel/identity/arrivals.ts';
import type { JobKind } from '../../kernel/jobs/job.ts';
import type { IndexScope } from '../../kernel/search/request.ts';

type OfMember = { team: string; memberId: string };

/** Delivers the rest of a message that has too many recipients for one commit. */
export const continueSpread: JobKind<{ team: string; spreadId: string }> = {
  name: 'mail.spread',
  worker: 'deliver',
};

/** An index must not be built from messages that are being deleted. */
const lockOn = ({ memberId }: OfMember): string => `mailbox/${memberId}`;

/**
 * `drop-outbox` is for when a message has been put among an outbox's older ones.
 * With `goesOn`, the team's next mailbox follows this one.
 */
export const indexMailbox: JobKind<OfMember & { scope: IndexScope | 'drop-outbox'; goesOn?: true }> = {
  name: 'mail.index',
  worker: 'remind-timer',
  lockOn,
};

/** Deletes what the team's retention, or the member's removal, no longer keeps. */
export const purgeMailbox: JobKind<OfMember> = { name: 'mail.purge', worker: 'remind-timer', lockOn };
export const purgeTeam: JobKind<{ team: string }> = { name: 'mail.purge-team', worker: 'remind-timer' };

/** Deletes an upload that nothing has used. */
export const expireFile: JobKind<{ team: string; fileHash: string }> = {
  name: 'mail.expire-file',
  worker: 'remind-timer',
};

/** Runs the asker's checks a day after it asked. They know how long it will wait, and tell its person. */
export const checkOverdue: JobKind<OfMember & { id: number }> = checkArrivals;
