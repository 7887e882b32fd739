import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { ApiClient, ok, T } from '../support/api-client.ts';
import type { TestPlatform } from '../support/platform.ts';
import { BUSY_FOLDER, GOES_ON_MS } from './kept-store.ts';
import { type Outside, startOutside } from './outside.ts';

interface Facts {
  now: string;
  /** Every kind of job that the release had. */
  kinds: string[];
  keys: Record<string, string>;
  waitingAtSource: object[];
  /** What the release had told when it was stopped, and what it told when it went on by itself. */
  toldBefore: string[];
  toldAfter: string[];
}

export const BUSY: Facts = JSON.parse(readFileSync(join(BUSY_FOLDER, 'facts.json'), 'utf8'));

/** The outside servers as the release left them. */
export async function resumeOutside(): Promise<Outside> {
  const outside = await startOutside(() => Date.parse(BUSY.now));
  onTestFinished(async () => void (await outside.close()));
  outside.maya.inbox.push(...BUSY.waitingAtSource);
  return outside;
}

/** That release also told a person of what teammates sent their woken agent. */
function linesNoLongerTold(outside: Outside): string[] {
  const [checked, pushed] = ['ash: check.report #not-yet-checked#', 'ash: check.report #not-yet-pushed#'];
  // Ada's source is read while her mail is checked. If the read ends first, one report has all her mail.
  const isOneReport = outside.hasPostWith(checked, 'ash: check.report #outside-waiting#');
  return isOneReport ? [pushed] : [checked, pushed];
}

const typeOf = (line: string) => line.split(' ')[1];

/** Lets a hub that has opened the busy store go on, and holds it to what the release would have done. */
export async function expectToGoOn(hub: TestPlatform, outside: Outside) {
  await hub.advance(GOES_ON_MS);
  // A later release may have more kinds of news.
  const types = new Set([...BUSY.toldBefore, ...BUSY.toldAfter].map(typeOf));
  const left = linesNoLongerTold(outside);
  const expected = BUSY.toldAfter.filter((line) => !left.includes(line));
  expect.soft(outside.takeTold().filter((line) => types.has(typeOf(line)))).toEqual(expected);

  const as = (name: string) => new ApiClient(hub.url, BUSY.keys[name]);
  const mailOf = async (name: string) =>
    (await ok(as(name).get('/v1/inbox'))).messages
      .map(({ body }: any) => body)
      .filter((body: string) => body[0] === '#');
  expect
    .soft((await mailOf('ada')).sort())
    .toEqual(['#not-yet-checked#', '#outside-told#', '#outside-waiting#', '#reported-at-a-retry#', '#told#']);
  expect.soft(outside.maya.inbox).toEqual([]);
  for (const name of ['a1', 'a26', 'a50', 'a51'])
    expect.soft(await mailOf(name), name).toEqual(['#to-the-crowd#']);
  expect.soft(await ok(as('ada').get(`${T}/files/knowledge/long.md`))).toContain('long longer');
  expect
    .soft((await ok(as('ash').get(`${T}/approvals`))).items.filter(({ status }: any) => status === 'pending'))
    .toEqual([]);
  const failures = hub.logs.filter((line) => /"error"|A job failed|failed:/.test(line));
  // The Fulcra that the release knew is gone, so its jobs get as far as calling it.
  expect.soft(failures.filter((line) => !/"fulcra\..*MAILROOM_ALLOW_HOSTS/.test(line))).toEqual([]);
}
