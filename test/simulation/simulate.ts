import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../shared/platform/clock.ts';
import type { Hub } from '../../shared/platform/hub.ts';
import { auditCheckGoesOn, runAheadForAWhile } from './stories/clock.ts';
import {
  directiveOrReminder,
  directiveToAll,
  movedReminder,
  raceForWork,
  workInOrder,
} from './stories/directives.ts';
import { appendsAtOnce, lookAtTheOtherTeam, raceForAFile } from './stories/files.ts';
import { burstOfMail, oneMessage } from './stories/mail.ts';
import { workForARunner } from './stories/runner.ts';
import { auditRounds, mailFromOutside, mailToOutside } from './stories/sources.ts';
import { type Audit, TEAMS, Team } from './stories/team.ts';
import { Cloud } from './world/cloud.ts';
import { STORM_MS } from './world/weather.ts';
import { World } from './world/world.ts';

/** They require that no timer is early, so they wait until the hub's clock is right. */
const TIMED_STORIES = [
  directiveOrReminder,
  directiveOrReminder,
  movedReminder,
  directiveToAll,
  workForARunner,
];
const STORIES = [
  ...[oneMessage, burstOfMail, burstOfMail, mailFromOutside, mailFromOutside, mailToOutside],
  ...TIMED_STORIES,
  ...[raceForWork, workInOrder],
  ...[appendsAtOnce, raceForAFile, lookAtTheOtherTeam],
];
/** One team is busy, since races need company. */
const STORY_COUNTS: Record<string, number> = { acme: 5, zeta: 2 };
/** Longer than any back-off that a storm can earn. */
const RECOVERY_MS = HOUR_MS;
/** Past the last re-notification, and past a silent member going stale. */
const REST_MS = 2 * DAY_MS;
/** Past the deletion of the last blob that a report kept. */
const AFTERMATH_MS = 45 * DAY_MS;
/** A story that hangs leaves its team's check running, so the clock alone would never stop. */
const GIVE_UP_MS = 2 * AFTERMATH_MS;

export interface Options {
  trace?(line: string): void;
  sabotage?(hub: Hub): Hub;
}

async function playStories(team: Team, clockIsRight: Promise<void>): Promise<Audit[]> {
  const { clock, dice } = team.world;
  // A few shared moments make stories overlap.
  const momentsMs = [0, dice.between(0, STORM_MS / 2), dice.between(0, STORM_MS / 2)];
  const stories = Array.from({ length: STORY_COUNTS[team.name]! }, async () => {
    await clock.pause(dice.pick(momentsMs) + dice.spanMs(MINUTE_MS));
    const story = dice.pick(STORIES);
    if (TIMED_STORIES.includes(story)) await clockIsRight;
    return story(team);
  });
  return Promise.all(stories);
}

async function playAndAudit(team: Team, clockIsRight: Promise<void>) {
  const { clock } = team.world;
  const [audits] = await Promise.all([playStories(team, clockIsRight), clock.pause(STORM_MS + RECOVERY_MS)]);
  await auditRounds(team);
  await auditCheckGoesOn(team);
  await team.windDown();
  await clock.pause(REST_MS);
  for (const reader of Object.values(team.readers)) await reader.readTheRest();
  for (const audit of audits) await audit();
  await team.followAdvice();
  await clock.pause(AFTERMATH_MS + team.world.clockErrorMs);
}

async function live(world: World, teams: Team[]) {
  await Promise.all(teams.map((team) => team.setUp()));
  const clockIsRight = runAheadForAWhile(world, teams);
  await Promise.all(teams.map((team) => playAndAudit(team, clockIsRight)));
}

/** One life of a hub: two teams work through a storm of faults, it clears, and all is checked. */
export async function simulate(seed: number, { trace, sabotage }: Options = {}): Promise<World> {
  const world = new World(seed, trace);
  const cloud = new Cloud(world, {
    sabotage,
    request: (request, beganAtMs) =>
      teams.find(({ name }) => new URL(request.url).host.includes(name))!.request(request, beganAtMs),
  });
  const teams: Team[] = TEAMS.map((name) => new Team(world, cloud, name));
  let isOver = false;
  void live(world, teams)
    .catch((error) => world.require(false, 'nothing fails but by a fault', error.stack))
    .then(() => {
      isOver = true;
    });
  const giveUpAtMs = world.clock.nowMs() + GIVE_UP_MS + world.clockErrorMs;
  await world.clock.runUntil(() => isOver || world.clock.nowMs() > giveUpAtMs);
  if (world.violations.length > 0) return world;
  const left = ['due/', 'dead'].flatMap((kind) => world.store.peek(`jobs:${kind}`));
  world.require(isOver && left.length === 0, 'all work finishes', `a story or a job is left: ${left}`);
  return world;
}

export function describeFailure(seed: number, { violations }: World): string {
  const lines = violations
    .slice(0, 5)
    .map(({ invariant, detail }) => `  "${invariant}" is broken: ${detail}`);
  return [`Seed ${seed} failed. Replay it with: npm run simulate -- --seed ${seed}`, ...lines].join('\n');
}
