// Publishes an event for each team of the hub, a page of teams at a time.

import { teams } from '../identity/team.ts';
import { handleJob, type JobHandler } from '../jobs/handler.ts';
import { type JobKind, requestJob } from '../jobs/job.ts';
import type { Transaction } from '../transactions/transaction.ts';
import { type EventKind, publish } from './events.ts';

const TEAMS_PER_COMMIT = 40;

const tellTeams: JobKind<{ event: string; after?: string }> = {
  name: 'event.tell-teams',
  worker: 'remind-timer',
};

export function publishToEveryTeam(tx: Transaction, { name }: EventKind<{ team: string }>): void {
  requestJob(tx, tellTeams, { event: name });
}

export const teamTelling: JobHandler = handleJob(tellTeams, async ({ hub, params, finish }) => {
  const { event, after } = params;
  const page = await hub.store.query(teams, { after, limit: TEAMS_PER_COMMIT });
  await finish((tx) => {
    for (const { value } of page.rows) publish(tx, { name: event }, { team: value.name });
    if (page.next) requestJob(tx, tellTeams, { event, after: page.next });
  });
});
