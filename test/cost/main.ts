import { startVitest } from 'vitest/node';
import { OWNER_KEY_FRESH_FOR_MS } from '../../shared/platform/aws/managed-secrets.ts';
import { MINUTE_MS } from '../../shared/platform/clock.ts';
import { atWorst, MONTH_MS, withMoreMemory } from './billing.ts';
import { type Billed, FLOWS, type Flow, MONTHS } from './flows.ts';
import { afterFreeTiers, listPrice, perMillion, sum, times, type Usage } from './prices.ts';

const BILLED_TESTS = ['test/e2e/everyday-flows.test.ts', 'test/aws/idle-bill.test.ts'];

const HOUSEHOLD = 'Household: 3 runners, 100 reported messages a day, checks every 15 minutes';
/** Busy, warm instances may take 30 ms, where the model assumes 100. */
const QUICK_INVOCATION_SHARE = 0.3;

type UsageOf = (what: Billed) => Usage;

const dollars = (amount: number) => `$${amount.toFixed(2)}`;
const count = (units = 0) => String(Math.round(units * 10) / 10);

function printTable(heads: string[], rows: string[][]) {
  const widths = heads.map((head, at) => Math.max(head.length, ...rows.map((row) => row[at]!.length)));
  for (const cells of [heads, widths.map((width) => '-'.repeat(width)), ...rows])
    console.log(`| ${cells.map((cell, at) => cell.padEnd(widths[at]!)).join(' | ')} |`);
  console.log();
}

/** Runs those tests as `npm run test:aws` does, and collects what they counted. */
async function measure(): Promise<UsageOf> {
  const vitest = await startVitest('test', BILLED_TESTS, {
    project: ['aws'],
    watch: false,
    reporters: ['dot'],
  });
  const tests = vitest.state.getTestModules().flatMap(({ children }) => [...children.allTests()]);
  await vitest.close();
  const bills: Record<string, Usage> = Object.assign({}, ...tests.map((test) => test.meta().bill));
  return ({ name }) => {
    if (!bills[name]) throw new Error(`No test got as far as counting "${name}".`);
    return bills[name];
  };
}

/** The least and the most that each month can use. */
function monthsOf(usageOf: UsageOf): Record<string, [Usage, Usage]> {
  const [idle, spare] = [usageOf(MONTHS.idle), usageOf(MONTHS.sparePolling)];
  const warmInstances = (instances: number) => ({
    secretReads: (instances * MONTH_MS) / OWNER_KEY_FRESH_FOR_MS,
  });
  const household = sum(
    times(3, usageOf(MONTHS.runner)),
    times(3000, usageOf(FLOWS.runner)),
    times((3 * MONTH_MS) / (15 * MINUTE_MS), usageOf(FLOWS.quietCheck)),
  );
  function fleetWith(flow: Flow): [Usage, Usage] {
    const most = sum(idle, spare, warmInstances(10), times(30e6, usageOf(flow)));
    return [{ ...most, lambdaGbSeconds: most.lambdaGbSeconds! * QUICK_INVOCATION_SHARE }, most];
  }
  return {
    Idle: [idle, sum(idle, spare)],
    [HOUSEHOLD]: [sum(idle, warmInstances(1), household), sum(idle, spare, atWorst(household))],
    'Fleet: 1,000 agents, a million messages a day, polled': fleetWith(FLOWS.polled),
    'The same fleet, with mail webhooks': fleetWith(FLOWS.pushed),
  };
}

const usageOf = await measure();
console.log('Calls are counted on the deployable bundles. Prices are modelled: see docs/cost.md.\n');
printTable(
  ['One of these', 'HTTP', 'Invocations', 'Write units', 'Read units', 'SQS', 'A million', 'At 1,024 MB'],
  Object.values<Flow>(FLOWS).map((flow) => {
    const usage = usageOf(flow);
    const { httpRequests, lambdaRequests, writeUnits, readUnits, queueRequests } = usage;
    return [
      flow.name,
      ...[httpRequests, lambdaRequests, writeUnits, readUnits, queueRequests].map(count),
      dollars(perMillion(usage)),
      dollars(perMillion(withMoreMemory(usage))),
    ];
  }),
);
const months = monthsOf(usageOf);
const range = (price: (usage: Usage) => number, ends: Usage[]) =>
  ends.map((usage) => dollars(price(usage))).join(' to ');
printTable(
  ['A month', 'List', 'After the free tiers'],
  Object.entries(months).map(([name, ends]) => [name, range(listPrice, ends), range(afterFreeTiers, ends)]),
);
printTable(
  ['Adds to a month', 'List', 'If every invocation is a cold start'],
  [
    ...[MONTHS.runner, MONTHS.tab].map((one) => [
      one.name,
      ...[usageOf(one), atWorst(usageOf(one))].map((usage) => `$${listPrice(usage).toFixed(3)}`),
    ]),
    ...[MONTHS.flood, MONTHS.floodOfAll].map((one) => [one.name, dollars(listPrice(usageOf(one))), '']),
  ],
);
if (afterFreeTiers(months[HOUSEHOLD]![1]) >= 3) throw new Error('A household must stay under $3 a month.');
