import * as z from 'zod';
import type { Member } from '../../kernel/identity/member.ts';
import { maySee } from '../../kernel/identity/privacy.ts';
import { requireOwnMember } from '../../kernel/operations/acting.ts';
import { listOf, pagingFields, readList } from '../../kernel/operations/lists.ts';
import { defineOperation, type MemberCall } from '../../kernel/operations/operation.ts';
import { isoTime, SECOND_MS } from '../../platform/clock.ts';
import { conflict, notFound } from '../../platform/refusal.ts';
import { sha256Hex } from '../../platform/secrets.ts';
import { renewClaims } from '../directives/presence.ts';
import { readWaking } from '../needs/waking.ts';
import { envelopeOf } from '../notify/envelope.ts';
import type { Notification } from '../notify/notification.ts';
import { createdAtMsOf, newId } from '../notify/notification.ts';
import { summaryOf } from '../notify/views.ts';
import { noteLook } from './calling.ts';
import { spendRun } from './daily-cap.ts';
import { type Ending, recordEnding } from './ending.ts';
import { lookAgain } from './pick-up.ts';
import { findWatch, isEmptied, requireWatch, takeBatch } from './queue.ts';
import { type Run, runsOf, runView, saveRun, usage, viewOfRun } from './run.ts';
import { changeRunner, isLookRecorded, LEASE_MS, liveLease, type Runner, readRunner } from './runner.ts';
import { notificationBody } from './watch-operations.ts';

const MAX_REASONS = 5;

const name = z.string().min(1).max(200);

const epochOf = ({ id, keyHash, assignedAtMs }: Member): string =>
  sha256Hex(`${id} ${keyHash} ${assignedAtMs}`).slice(0, 16);

/** An approval may quote mail, and no retention reaches the record of a run. */
const reasonOf = (part: Notification): Run['why'][number] => ({
  type: part.type,
  summary: part.type.startsWith('approval.') ? 'News of an approval' : summaryOf(part),
});

export const begin = defineOperation({
  name: 'run.begin',
  summary: 'Begin a run of the acting member, if something needs it and no other run is live.',
  access: 'agent',
  scope: 'member',
  http: { method: 'POST', path: '/v1/teams/{team}/runs' },
  isPolled: true,
  input: z.strictObject({
    holder: name.describe('Names the process. Asking again replaces its own run'),
    machine: name,
    program: name,
    must_settle: z.boolean().default(false).describe('Judge the run by what it leaves open'),
    max_runs: z.int().min(0).default(0).describe('In a day; 0 is no limit'),
    stays: z.boolean().default(false).describe('The process will ask again within eight minutes'),
    replaces: name.optional().describe('A holder that is known to have died'),
  }),
  output: z.object({
    run: z
      .object({
        id: z.string(),
        ids: z.array(z.string()).describe('Of the queued notifications that it stands for'),
        notification: notificationBody,
        summary: z.string().describe("May quote other people's words"),
        epoch: z.string().describe('Changes when the agent gets another key or another person'),
      })
      .nullable(),
    held_by: z.string().optional().describe('The holder of the run that is live'),
    is_capped: z.boolean().optional(),
    retry_after: z.number().optional().describe('In seconds. Absent if nothing waits'),
  }),
  async run(call, input) {
    const { tx } = call;
    const [agent, runner] = await Promise.all([
      requireOwnMember(call),
      readRunner(tx, call.member),
      requireWatch(call),
    ]);
    const secondsUntil = (atMs: number): number => (atMs - tx.nowMs) / SECOND_MS;
    if (input.stays) await noteLook(tx, agent);
    const live = liveLease(runner, tx.nowMs);
    if (live && live.holder !== input.holder && live.holder !== input.replaces)
      return { run: null, held_by: live.holder, retry_after: secondsUntil(live.renewedAtMs + LEASE_MS) };
    const { ids, parts, wasQueued } = await takeBatch(tx, agent);
    if (!wasQueued) {
      const againAtMs = await lookAgain(call, agent);
      return { run: null, retry_after: againAtMs && secondsUntil(againAtMs) };
    }
    if (ids.length === 0) return { run: null, retry_after: 0 };
    const cappedUntilMs = await spendRun(tx, agent, input.max_runs);
    if (cappedUntilMs) return { run: null, is_capped: true, retry_after: secondsUntil(cappedUntilMs) };

    const run: Run = {
      id: newId(tx.hub, tx.nowMs),
      machine: input.machine,
      program: input.program,
      notificationIds: ids,
      why: parts.slice(0, MAX_REASONS).map(reasonOf),
      needs: input.must_settle ? (await readWaking(call, agent)).map(({ key }) => key) : undefined,
    };
    saveRun(tx, agent, run);
    const lease = { runId: run.id, holder: input.holder, renewedAtMs: tx.nowMs, knownIds: ids };
    await changeRunner(tx, agent, { lease });
    const { body: notification } = await envelopeOf(tx, agent, parts);
    const summary = `${summaryOf(parts[0] as Notification)}${parts.length > 1 ? ` (and ${parts.length - 1} more)` : ''}`;
    return { run: { id: run.id, ids, notification, summary, epoch: epochOf(agent) } };
  },
});

export const renew = defineOperation({
  name: 'run.renew',
  summary: "Keep a run live for two more minutes, and renew its agent's claims.",
  access: 'agent',
  scope: 'member',
  http: { method: 'POST', path: '/v1/teams/{team}/runs/{id}/renew' },
  isPolled: true,
  input: z.strictObject({ id: name }),
  output: z.object({ live_until: z.string() }),
  async run({ tx, member }, { id }) {
    // A lease that ran out while the hub was away is good again, unless another run has begun.
    const { lease, seenAtMs } = await readRunner(tx, member);
    if (lease?.runId !== id) throw conflict(`That is no longer the live run of ${member.name}.`);
    await changeRunner(tx, member, {
      lease: { ...lease, renewedAtMs: tx.nowMs },
      seenAtMs: seenAtMs && tx.nowMs,
    });
    renewClaims(tx, member);
    return { live_until: isoTime(tx.nowMs + LEASE_MS) };
  },
});

/** Whether asking for another run now would find nothing, and change nothing. */
async function isIdle({ tx, member }: MemberCall, runner: Runner, ended: Run): Promise<boolean> {
  if (runner.pickedUpAtMs !== undefined || !isLookRecorded(runner, tx.nowMs)) return false;
  return (await findWatch(tx, member)) !== undefined && isEmptied(tx, member, ended.notificationIds);
}

export const end = defineOperation({
  name: 'run.end',
  summary: 'Report how a run ended.',
  access: 'agent',
  scope: 'member',
  http: { method: 'POST', path: '/v1/teams/{team}/runs/{id}/end' },
  input: z.strictObject({
    id: name,
    exit_code: z.int(),
    cut_short: z.enum(['timed_out', 'stopped']).optional(),
    usage: usage.optional(),
  }),
  output: runView.extend({
    repeats: z.boolean().describe('What it was started for is still queued'),
    is_idle: z.boolean().optional().describe('Nothing waits, so there is no need to ask for a run yet'),
  }),
  async run(call, { id, exit_code: exitCode, cut_short, usage }) {
    const { tx, member } = call;
    const [run, runner] = await Promise.all([tx.get(runsOf(member).at(id)), readRunner(tx, member)]);
    if (!run) throw notFound(`${member.name} has no such run.`);
    if (run.end) return { ...viewOfRun(run, undefined, tx.nowMs), repeats: false };
    const reported: Ending = { outcome: cut_short ?? (exitCode === 0 ? 'done' : 'failed'), exitCode };
    const { repeats, ...ending } = await recordEnding(call, run, reported);
    const ended = { ...run, needs: undefined, end: { ...ending, atMs: tx.nowMs, usage } };
    saveRun(tx, member, ended);
    if (runner.lease?.runId === id) await changeRunner(tx, member, { lease: undefined });
    return { ...viewOfRun(ended, undefined, tx.nowMs), repeats, is_idle: await isIdle(call, runner, run) };
  },
});

export const list = defineOperation({
  name: 'run.list',
  summary: "List an agent's runs of the last 30 days, newest first.",
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/runs' },
  cli: { command: 'runner history', example: 'acme --agent scout' },
  input: z.strictObject({
    agent: name.optional().describe("Whose (default: the caller's)"),
    ...pagingFields,
  }),
  output: listOf(runView),
  async run(call, { agent: named, ...paging }) {
    const { hub, tx } = call;
    const agent = await requireOwnMember(call, named);
    const [{ items, next }, runner] = await Promise.all([
      readList(hub, runsOf(agent), paging, { descending: true }),
      readRunner(tx, agent),
    ]);
    const open = items.filter(({ id }) => maySee(call, agent, createdAtMsOf(id)));
    return {
      items: open.map((run) => viewOfRun(run, liveLease(runner, tx.nowMs), tx.nowMs)),
      next: open.length === items.length ? next : undefined,
    };
  },
});
