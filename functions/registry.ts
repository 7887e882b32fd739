import { defineTap } from '../shared/connectors/ntfy/taps.ts';
import { targetKinds, targetOperations } from '../shared/connectors/target-kinds.ts';
import { approvalOperations, approvalReactions } from '../shared/features/approvals/feature.ts';
import { assistantOperations } from '../shared/features/assistants/feature.ts';
import { backupOperations } from '../shared/features/backup/feature.ts';
import { checkOperations, checkReactions } from '../shared/features/checks/feature.ts';
import { deletionOperations } from '../shared/features/deletion/feature.ts';
import { directiveOperations, directiveReactions } from '../shared/features/directives/feature.ts';
import { healthOperations } from '../shared/features/health/feature.ts';
import { mailOperations, mailReactions } from '../shared/features/mail/feature.ts';
import { metricsOperations } from '../shared/features/metrics/feature.ts';
import { needOperations, needReactions } from '../shared/features/needs/feature.ts';
import { queueing } from '../shared/features/notify/deliver.ts';
import { notifyOperations, notifyReactions } from '../shared/features/notify/feature.ts';
import { pushAddress } from '../shared/features/push/operations.ts';
import { quotaOperations, quotaReactions } from '../shared/features/quota/feature.ts';
import { runnerOperations, runnerReactions } from '../shared/features/runners/feature.ts';
import { sourceOperations, sourceReactions } from '../shared/features/sources/feature.ts';
import { teamOperations, teamReactions } from '../shared/features/teams/feature.ts';
import { workspaceOperations, workspaceReactions } from '../shared/features/workspace/feature.ts';
import { consoleOperations } from '../shared/interfaces/console/feature.ts';
import type { Registry } from '../shared/kernel/operations/registry.ts';
import { connectorOperations, connectorReactions } from './sources.ts';

/** Everything that Mailroom does on request. REST, OpenAPI, MCP and the CLI are made from it. */
export const operations = [
  ...teamOperations,
  ...assistantOperations,
  ...mailOperations,
  ...directiveOperations,
  ...sourceOperations,
  ...connectorOperations,
  ...checkOperations,
  ...targetOperations,
  defineTap((): Registry => registry),
  ...notifyOperations,
  ...runnerOperations,
  ...approvalOperations,
  ...workspaceOperations,
  ...backupOperations,
  ...deletionOperations,
  ...quotaOperations,
  ...consoleOperations,
  ...needOperations,
  pushAddress,
  ...healthOperations,
  ...metricsOperations,
];

export const registry: Registry = {
  operations,
  reactions: [
    ...teamReactions,
    ...needReactions,
    ...notifyReactions,
    ...approvalReactions,
    ...mailReactions,
    ...directiveReactions,
    ...workspaceReactions,
    ...sourceReactions,
    ...checkReactions,
    ...runnerReactions,
    ...quotaReactions,
    ...connectorReactions,
  ],
  joining: [queueing(targetKinds)],
};

type Registered = (typeof operations)[number];
export type OperationName = Registered['name'];
export type InputOf<Name extends OperationName> = Extract<
  Registered,
  { name: Name }
>['input']['_zod']['input'];
export type OutputOf<Name extends OperationName> = Extract<
  Registered,
  { name: Name }
>['output']['_zod']['output'];
