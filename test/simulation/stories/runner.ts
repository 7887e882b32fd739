import { MINUTE_MS, SECOND_MS } from '../../../shared/platform/clock.ts';
import { OWNER_KEY } from '../world/instance.ts';
import { Client } from './client.ts';
import { type Story, Team } from './team.ts';

const ASKING = { holder: 'process', machine: 'laptop', program: 'command' };
const SENDS = 4;
const LOOKS_PER_SEND = 6;

/** In a team of its own, so that no other story's broadcast reaches the runner. */
async function setUp({ world, cloud }: Team) {
  const team = new Team(world, cloud, `runs${world.dice.hex(4)}`);
  const owner = new Client(team, 'owner', OWNER_KEY);
  await owner.call('team.create', { name: team.name, time_zone: 'UTC' });
  const join = async (name: string) =>
    new Client(team, name, (await owner.call('member.add', { name, kind: 'agent' })).key);
  const [sender, runner] = [await join('ada'), await join('bo')];
  await runner.call('watch.start');
  // By then every instance knows of the runner, and its second look is due.
  await world.clock.pause(10 * SECOND_MS);
  await runner.call('run.begin', ASKING);
  return { newText: team.newText, sender, runner };
}

/** A runner asks for work just as directives and mail are being stored. Each must start one run. */
export const workForARunner: Story = async (team) => {
  const { world } = team;
  const { clock, dice } = world;
  const { newText, sender, runner } = await setUp(team);
  const startedFor: string[] = [];

  async function look(): Promise<boolean> {
    const { run, retry_after } = await runner.call('run.begin', ASKING);
    if (!run) return retry_after === 0;
    startedFor.push(JSON.stringify(run.notification));
    await runner.call('run.end', { id: run.id, exit_code: 0 });
    // A repeated request finds its saved answer before the rest of its commit shows.
    await clock.pause(SECOND_MS);
    return true;
  }
  async function keepLooking() {
    for (let looks = 0; looks < LOOKS_PER_SEND; looks++) await clock.pause(dice.spanMs(100)).then(look);
  }

  const texts = Array.from({ length: SENDS }, newText);
  for (const text of texts) {
    const sending = dice.chance(0.5)
      ? sender.call('directive.tell', { title: text, assignee: runner.name })
      : sender.call('mail.send', { to_name: runner.name, kind: 'update', body: text });
    await Promise.all([sending, keepLooking()]);
    await clock.pause(dice.spanMs(MINUTE_MS));
  }
  while (await look());
  return async () => {
    while (await look());
    for (const text of texts)
      world.requireOnce(startedFor.filter((run) => run.includes(text)).length, `a run began for ${text}`);
  };
};
