import { isAhead, isoTime, MINUTE_MS, SECOND_MS } from '../../../shared/platform/clock.ts';
import { countEvents, type Wake } from '../world/receivers.ts';
import type { Client } from './client.ts';
import { AGENTS, type Story, type Team } from './team.ts';

const FIRST_WAKES = ['directive.new', 'directive.due'];
const FIRST_WAIT_MS: Record<string, number> = { P0: 5 * MINUTE_MS, P1: 30 * MINUTE_MS };
const RENOTIFICATIONS = 3;
const NEVER = Number.POSITIVE_INFINITY;

interface Told {
  slug: string;
  priority: string;
  /** Nothing may be heard of it before. */
  dueAtMs: number;
}

const wakesOf = ({ receivers }: Team, { slug }: Told, name: string, types: string[]): Wake[] =>
  receivers.wakes.filter(
    ({ member, type, data }) => member === name && data.directive?.slug === slug && types.includes(type),
  );

const laterMs = ({ world: { clock, dice } }: Team) =>
  (Math.ceil(clock.nowMs() / SECOND_MS) + dice.spanMs(25 * 60)) * SECOND_MS;

async function tell(team: Team, from: Client, assignee: string, whenMs?: number): Promise<Told> {
  const priority = team.world.dice.pick(['P0', 'P1', 'P2', 'P2', 'P2']);
  const dueAtMs = whenMs ?? team.world.clock.nowMs();
  const when = whenMs && isoTime(whenMs);
  const { slug } = await from.call('directive.tell', { title: team.newText(), assignee, priority, when });
  return { slug, priority, dueAtMs };
}

/** From its time on a directive is in the inbox, whatever became of its timer, and not before. */
async function lookInInbox({ world }: Team, member: Client, { slug, dueAtMs }: Told, isOpen: boolean) {
  // A repeated request finds its saved answer as soon as that one row shows.
  const mustShow = isOpen && world.clock.nowMs() >= dueAtMs && world.commitsHalfShown === 0;
  const count = (await member.list('directive.inbox')).filter((item) => item.slug === slug).length;
  world.requireOnce(count, `${slug} was in the inbox of ${member.name}`, mustShow);
  world.require(count === 0 || world.clock.nowMs() >= dueAtMs, 'no timer is early', `${slug} was shown`);
  world.require(count === 0 || isOpen, 'nobody is woken for finished work', `${slug} is still shown`);
}

function auditWakes(team: Team, told: Told, name: string, finishedAtMs: number) {
  const { world } = team;
  const { slug, priority, dueAtMs } = told;
  const [first, repeats] = [
    wakesOf(team, told, name, FIRST_WAKES),
    wakesOf(team, told, name, ['directive.renotify']),
  ];
  const isIgnored = finishedAtMs === NEVER;
  // A first wake that a later one overtook has no more to say.
  world.requireOnce(countEvents(first), `${name} was woken for ${slug}`, isIgnored && repeats.length === 0);
  const mostRepeats = priority in FIRST_WAIT_MS ? RENOTIFICATIONS : 0;
  world.require(
    countEvents(repeats) <= mostRepeats,
    'nothing happens twice',
    `${slug} was repeated too often`,
  );
  world.require(
    !isIgnored || mostRepeats === 0 || countEvents(repeats) > 0,
    'nothing accepted is lost',
    `${slug} was not chased`,
  );
  const isEarly =
    first.some(({ atMs }) => atMs < dueAtMs) ||
    repeats.some(({ atMs }) => atMs < dueAtMs + FIRST_WAIT_MS[priority]!);
  world.require(!isEarly, 'no timer is early', `${name} was woken early for ${slug}`);
  const isLate = [...first, ...repeats].some(({ beganAtMs }) => beganAtMs > finishedAtMs);
  world.require(!isLate, 'nobody is woken for finished work', `${name} was woken for ${slug}`);
}

async function auditTimeline(
  { world, members }: Team,
  { slug }: Told,
  expected: [type: string, agent: string][],
) {
  const events: any[] = [];
  let earlier: string | undefined;
  do {
    const shown = await members.ash!.call('directive.show', { slug, earlier });
    events.push(...shown.timeline);
    earlier = shown.earlier;
  } while (earlier);
  for (const [type, agent] of expected) {
    const count = events.filter((event) => event.type === type && event.agent === agent).length;
    world.requireOnce(count, `${slug} was ${type} by ${agent}`);
  }
}

export const directiveOrReminder: Story = async (team) => {
  const { world } = team;
  const { clock, dice } = world;
  const [from, to] = team.twoAgents();
  const told = await tell(team, from, to.name, dice.chance(0.5) ? laterMs(team) : undefined);
  const { slug } = told;
  await clock.pause(dice.spanMs(10 * MINUTE_MS));
  await lookInInbox(team, to, told, true);
  const ending = dice.pick(['ack', 'respond', 'cancel', 'ignore']);
  if (ending === 'ack') await to.call('directive.ack', { slug });
  if (ending === 'respond') await to.call('directive.respond', { slug, outcome: team.newText() });
  if (ending === 'cancel') await from.call('directive.cancel', { slug });
  const finishedAtMs = ending === 'ignore' ? NEVER : clock.nowMs();
  return async () => {
    auditWakes(team, told, to.name, finishedAtMs);
    const answers = countEvents(wakesOf(team, told, from.name, ['directive.responded']));
    world.requireOnce(answers, `${from.name} heard the answer to ${slug}`, ending === 'respond');
    const escalations = countEvents(wakesOf(team, told, 'ash', ['directive.escalated']));
    world.requireOnce(
      escalations,
      `${slug} was escalated`,
      ending === 'ignore' && told.priority in FIRST_WAIT_MS,
    );
    await lookInInbox(team, to, told, ending === 'ignore');
    const reply = { ack: 'acked', respond: 'answered' }[ending];
    await auditTimeline(team, told, [
      ['stored', from.name],
      ...(reply ? [[reply, to.name] as [string, string]] : []),
    ]);
  };
};

/** Its first timer is already on its way when it is moved. */
export const movedReminder: Story = async (team) => {
  const { clock, dice } = team.world;
  const [from, to] = team.twoAgents();
  const told = await tell(team, from, to.name, laterMs(team));
  await clock.pause(dice.spanMs(5 * MINUTE_MS));
  const dueAtMs = Math.max(laterMs(team), told.dueAtMs + SECOND_MS);
  await from.call('directive.update', { slug: told.slug, when: isoTime(dueAtMs) });
  const movedAtMs = clock.nowMs();
  return () => {
    const wakes = wakesOf(team, told, to.name, FIRST_WAKES);
    const isEarly = wakes.some(
      ({ beganAtMs, atMs }) => atMs < (beganAtMs > movedAtMs ? dueAtMs : told.dueAtMs),
    );
    team.world.require(!isEarly, 'no timer is early', `${told.slug} came at its old time`);
    const isWoken = wakes.some(({ atMs, isAccepted }) => isAccepted && atMs >= dueAtMs);
    team.world.require(isWoken, 'nothing accepted is lost', `${told.slug} did not come at its new time`);
  };
};

export const directiveToAll: Story = async (team) => {
  const { world, members } = team;
  const told = await tell(team, members.ash!, '*', world.dice.chance(0.3) ? laterMs(team) : undefined);
  const sleeper = world.dice.pick(['cy', 'nobody']);
  const acking = ['ash', ...AGENTS].filter((name) => name !== sleeper);
  const ackedAtMs = new Map<string, number>();
  await Promise.all(
    acking.map(async (name) => {
      await world.clock.pause(world.dice.spanMs(8 * MINUTE_MS));
      if (name !== 'ash') await lookInInbox(team, members[name]!, told, true);
      await members[name]!.call('directive.ack', { slug: told.slug });
      ackedAtMs.set(name, world.clock.nowMs());
    }),
  );
  return async () => {
    for (const name of AGENTS) auditWakes(team, told, name, ackedAtMs.get(name) ?? NEVER);
    world.requireOnce(
      countEvents(wakesOf(team, told, 'ash', ['directive.completed'])),
      `${told.slug} was completed`,
    );
    await auditTimeline(
      team,
      told,
      acking.map((name) => ['acked', name]),
    );
  };
};

const LEASE_MS = 10 * MINUTE_MS;
const ENDINGS = ['directive.responded', 'directive.abandoned'];

/** A refusal is not saved under its idempotency key, so a request that may be refused is never sent twice at once. */
async function attempt({ world }: Team, agent: Client, operation: string, input: object): Promise<any> {
  const idempotencyKey = world.dice.id();
  for (;;) {
    const { output, refusal } = await agent.tryOnce(operation, input, { idempotencyKey });
    if (output || (refusal && refusal.status < 500)) return output;
    await world.clock.pause(world.dice.spanMs(5 * SECOND_MS));
  }
}

interface Win {
  name: string;
  fromMs: number;
  untilMs: number;
  /** If it was handed back, whose claims had landed by then. */
  releasedAfter?: string[];
}

const claimantsOf = ({ world, name }: Team, slug: string): string[] =>
  world.store
    .peek(`directives:event/${name}/${slug}`)
    .map((json) => JSON.parse(json))
    .filter(({ type }) => type === 'claimed')
    .map(({ agent }) => agent);

/** A lease counts from before the hub read the item, so only the store can say whether it followed a release. */
const endedBefore = ({ untilMs, releasedAfter }: Win, other: Win): boolean =>
  untilMs <= other.fromMs || (releasedAfter !== undefined && !releasedAfter.includes(other.name));

/** Three agents race for one item of the backlog. The winner finishes it, gives up, hands it back or dies. */
export const raceForWork: Story = async (team) => {
  const { world, members } = team;
  const { clock, dice } = world;
  const told = await tell(team, members.ash!, '@backlog');
  const { slug } = told;
  const wins: Win[] = [];
  await Promise.all(
    AGENTS.map(async (name) => {
      const agent = members[name]!;
      await clock.pause(dice.pick([0, 0, dice.spanMs(2 * LEASE_MS)]));
      const output = await attempt(team, agent, 'directive.claim', { slug, for: `${LEASE_MS / SECOND_MS}s` });
      if (!output) return;
      // In true time. A claim that seems to begin in the future was dated by a clock that was ahead.
      const saidMs = Date.parse(output.claimed_until);
      const untilMs = saidMs - (isAhead(saidMs - LEASE_MS, clock.nowMs()) ? world.clockErrorMs : 0);
      const win: Win = { name, fromMs: untilMs - LEASE_MS, untilMs };
      wins.push(win);
      await clock.pause(dice.spanMs(2 * LEASE_MS));
      const ending = dice.pick(['respond', 'done', 'cancel', 'release', 'die']);
      if (ending === 'release') {
        win.releasedAfter = claimantsOf(team, slug);
        world.require(
          win.releasedAfter.includes(name),
          'nothing accepted is lost',
          `${name}'s claim of ${slug}`,
        );
      }
      if (ending === 'respond') await agent.call('directive.respond', { slug, outcome: team.newText() });
      if (ending === 'done')
        await attempt(team, agent, 'directive.update', { slug, status: 'done', evidence: team.newText() });
      if (ending === 'cancel' || ending === 'release')
        await attempt(team, agent, `directive.${ending}`, { slug });
    }),
  );
  return async () => {
    for (const [index, win] of wins.entries())
      for (const other of wins.slice(0, index)) {
        const isInTurn = endedBefore(other, win) || endedBefore(win, other);
        world.require(isInTurn, 'no item has two holders', `${win.name} and ${other.name} both held ${slug}`);
      }
    const { status, holder } = await members.ash!.call('directive.show', { slug });
    const isClosed = status === 'done' || status === 'abandoned';
    world.require(holder === null, 'all work finishes', `${holder} still holds ${slug}`);
    const { items } = await members.ash!.call('needs.list', { limit: 100 });
    const kept = (types: string[]) =>
      items.filter(({ details }: any) => details.slug === slug && types.includes(details.type)).length;
    const heard = (types: string[]) => countEvents(wakesOf(team, told, 'ash', types));
    const owed = { endings: Number(isClosed), returns: wins.length - Number(isClosed) };
    const counts = [
      [owed.endings, kept(['answered', 'done', 'abandoned']), heard(ENDINGS)],
      [owed.returns, kept(['released']), heard(['directive.released'])],
    ] as const;
    for (const [expected, answers, wakes] of counts) {
      const detail = `${slug} is owed ${expected}, and ash has ${answers} answers and ${wakes} wake-ups`;
      const isTold = answers >= expected && wakes >= Math.min(1, expected);
      world.require(isTold, 'no work ends without its sender being told', detail);
      world.require(Math.max(answers, wakes) <= expected, 'nothing happens twice', detail);
    }
  };
};

/** The second item is sent while the first may be ending. */
export const workInOrder: Story = async (team) => {
  const { world } = team;
  const { clock, dice } = world;
  const [from, to] = team.twoAgents();
  const first = await tell(team, from, to.name);
  const isDone = dice.chance(0.7);
  // A repeated request finds its saved answer as soon as that one row shows.
  const mustWait = isDone && world.commitsHalfShown === 0;
  let endingFromMs = NEVER;
  const [second] = await Promise.all([
    attempt(team, from, 'directive.tell', { title: team.newText(), assignee: to.name, after: [first.slug] }),
    clock.pause(dice.pick([0, dice.spanMs(MINUTE_MS)])).then(() => {
      endingFromMs = clock.nowMs();
      return to.call(isDone ? 'directive.respond' : 'directive.cancel', {
        slug: first.slug,
        ...(isDone && { outcome: team.newText() }),
      });
    }),
  ]);
  return () => {
    const isTold = (told: Told, types: string[]) => countEvents(wakesOf(team, told, from.name, types)) === 1;
    const rule = 'no work ends without its sender being told';
    world.require(isTold(first, ENDINGS), rule, `${from.name} did not hear once of ${first.slug}`);
    world.require(
      second || !mustWait,
      'nothing fails but by a fault',
      `nothing could wait for ${first.slug}`,
    );
    if (!second) return;
    const wakes = wakesOf(team, second, to.name, FIRST_WAKES);
    world.requireOnce(countEvents(wakes), `${to.name} was woken for ${second.slug}`, isDone);
    const isEarly = wakes.some(({ atMs }) => !isDone || atMs < endingFromMs);
    world.require(!isEarly, 'no timer is early', `${second.slug} came before ${first.slug} was done`);
    world.require(
      isDone || isTold(second, ['directive.stranded']),
      rule,
      `${second.slug} was stranded in silence`,
    );
  };
};
