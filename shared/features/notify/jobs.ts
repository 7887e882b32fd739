import type { JobHandler } from '../../kernel/jobs/handler.ts';
import { delivery, queueing } from './deliver.ts';
import { release } from './holds.ts';
import { digestEnding } from './outcome.ts';
import { problemReminder } from './problems.ts';
import type { TargetKind } from './target-kind.ts';

export const notifyDeliveryJobs = (kinds: readonly TargetKind[]): JobHandler[] => [
  delivery(kinds),
  queueing(kinds),
  release,
  digestEnding,
  problemReminder,
  ...kinds.flatMap(({ jobs = [] }) => jobs),
];
