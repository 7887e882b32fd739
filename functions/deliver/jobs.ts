import { targetKinds } from '../../shared/connectors/target-kinds.ts';
import { checkDeliveryJobs } from '../../shared/features/checks/jobs.ts';
import { wakeRecording } from '../../shared/features/directives/wake-record.ts';
import { mailDeliveryJobs } from '../../shared/features/mail/jobs.ts';
import { notifyDeliveryJobs } from '../../shared/features/notify/jobs.ts';
import type { JobHandler } from '../../shared/kernel/jobs/handler.ts';

export const deliverJobs: JobHandler[] = [
  ...notifyDeliveryJobs(targetKinds),
  ...mailDeliveryJobs(targetKinds),
  ...checkDeliveryJobs,
  wakeRecording,
];
