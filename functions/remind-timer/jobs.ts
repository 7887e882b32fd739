import { approvalTimerJobs } from '../../shared/features/approvals/jobs.ts';
import { teamErasure } from '../../shared/features/deletion/erasure.ts';
import { directiveTimerJobs } from '../../shared/features/directives/jobs.ts';
import { healthTimerJobs } from '../../shared/features/health/jobs.ts';
import { mailTimerJobs } from '../../shared/features/mail/jobs.ts';
import { storageCount } from '../../shared/features/quota/jobs.ts';
import { workspaceTimerJobs } from '../../shared/features/workspace/jobs.ts';
import { clockJobs } from '../../shared/kernel/events/clock-set-back.ts';
import { eventJobs } from '../../shared/kernel/events/events.ts';
import { teamTelling } from '../../shared/kernel/events/every-team.ts';
import type { JobHandler } from '../../shared/kernel/jobs/handler.ts';
import { blobDeletion } from '../../shared/kernel/jobs/stored-text.ts';
import { subscribers } from '../subscribers.ts';

export const remindTimerJobs: JobHandler[] = [
  blobDeletion,
  ...clockJobs,
  teamTelling,
  ...healthTimerJobs,
  ...eventJobs(subscribers),
  ...directiveTimerJobs,
  ...mailTimerJobs,
  ...workspaceTimerJobs,
  ...approvalTimerJobs,
  teamErasure,
  storageCount,
];
