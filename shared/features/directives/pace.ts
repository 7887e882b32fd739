import type { TeamCall } from '../../kernel/operations/operation.ts';
import { longWork, type Pace } from '../../platform/long-work.ts';

/** For a view that costs what is open. Teams take turns at these, and within a team its members do. */
export const paced = <T>(
  { hub, team, member }: Pick<TeamCall, 'hub' | 'team' | 'member'>,
  work: (pace: Pace) => Promise<T>,
): Promise<T> => longWork(hub, { group: team.name, id: member?.id ?? team.name }, work);
