import * as z from 'zod';
import { requestJob } from '../../../kernel/jobs/job.ts';
import { defineOperation, type TeamCall } from '../../../kernel/operations/operation.ts';
import { parseWhen } from '../../../kernel/time/when.ts';
import { localTime } from '../../../kernel/time/zone.ts';
import type { Transaction } from '../../../kernel/transactions/transaction.ts';
import { badRequest, conflict, forbidden, Refusal } from '../../../platform/refusal.ts';
import { together } from '../../../platform/together.ts';
import { ackRowKey, saveAckRow } from '../ack-rows.ts';
import { isSeries, type OwnState, pastOccurrence, readOwnState, withAck } from '../acks.ts';
import { awaitsAck, type Directive, isBroadcast, isClosed, mayBeSlug } from '../directive.ts';
import { engineTime, engineTimeOrNull } from '../engine-time.ts';
import { findDirective } from '../find.ts';
import { about, syncBroadcast } from '../job-kinds.ts';
import { beginChange, requireActor } from '../names.ts';
import { noteClearing, REPEAT_WITHIN_MINUTES, repeatsClearing } from '../repeated-acks.ts';
import { saveDirective } from '../save.ts';
import * as fields from '../schema.ts';
import { isInInbox, stateWith } from '../state.ts';
import { record } from '../timeline.ts';
import { ATTENDED, futureWake, repeating, resurfaced, wakeAfter } from '../wake-rules.ts';
import { type Answer, dropAnswers, MAX_CLEARED, readAnswersAbout, readableBy } from '../work/answers.ts';
import { progressed } from '../work/holding.ts';
import { responded } from '../work/responding.ts';

const aboutOne = z.strictObject({
  slug: fields.slugField,
  if_version: z.int().optional().describe('For a button: refuse if the directive has moved on since'),
  ...fields.actingFields,
});
const receipt = z.object({
  slug: z.string(),
  agent: z.string(),
  status: fields.directiveView.shape.status,
  next_at: z.string().nullable().describe('When a recurring reminder comes back'),
});

const clearedField = z
  .array(
    z.object({
      type: z.string(),
      from: z.string().nullable(),
      text: z.string(),
      evidence: z.string().nullable(),
      at: z.string(),
    }),
  )
  .optional()
  .describe(`The latest ${MAX_CLEARED} answers that it cleared. One may have come since you last looked`);

interface Reply {
  access: 'agent';
  scope: 'team';
  http: { method: 'POST'; path: string };
  input: typeof aboutOne;
  output: typeof receipt;
}

const replyAt = (verb: string): Reply => ({
  access: 'agent',
  scope: 'team',
  http: { method: 'POST', path: `${fields.DIRECTIVE_PATH}/${verb}` },
  input: aboutOne,
  output: receipt,
});

async function readReply(call: TeamCall, { slug, if_version }: z.output<typeof aboutOne>): Promise<OwnState> {
  const own = await readOwnState(call, slug, requireActor(call).name);
  if (if_version !== undefined && (if_version !== own.directive.epoch || isClosed(own.directive)))
    throw new Refusal(
      409,
      'already settled',
      'It was answered, closed or moved meanwhile, so nothing was changed.',
    );
  return own;
}

const beginReply = async (request: TeamCall, input: z.output<typeof aboutOne>): Promise<OwnState> =>
  readReply(await beginChange(request, input), input);

function saveReply(
  tx: Transaction,
  { directive, ackRow }: OwnState,
  after: Directive,
): z.output<typeof receipt> {
  if (after !== directive) saveDirective(tx, directive, after);
  const nextAtMs = isSeries(after) ? after.notBeforeMs : undefined;
  return { slug: after.slug, agent: ackRow.agent, status: after.status, next_at: engineTimeOrNull(nextAtMs) };
}

async function ownAnswers(call: TeamCall, slug: string): Promise<Answer[]> {
  const actor = requireActor(call);
  return (await readAnswersAbout(call.hub, actor, slug)).filter(readableBy(call.team, actor));
}

/** Hands back what it drops, since an answer can arrive between a member's last read and its reply. */
async function clearAnswers(
  call: TeamCall,
  answers: readonly Answer[],
): Promise<z.output<typeof clearedField>> {
  if (answers.length === 0) return undefined;
  await dropAnswers(call.tx, requireActor(call), answers);
  return answers.slice(-MAX_CLEARED).map(({ type, agent, text, evidence, atMs }) => ({
    type,
    from: agent ?? null,
    text,
    evidence: evidence || null,
    at: engineTime(atMs),
  }));
}

function whyNotAcked({ directive, ackRow }: OwnState, isRepeat: boolean, nowMs: number): string | undefined {
  const isWaiting = isInInbox(stateWith(directive), ackRow.agent, nowMs);
  // What is blocked on a person is on their list, but in no inbox that they could read to go on.
  const isUnacked = !isClosed(directive) && ackRow.ackedAtMs === undefined;
  const sentences = [
    isRepeat && 'Your answers were already cleared, so nothing was changed.',
    isWaiting
      ? 'The directive itself is still in your inbox. To ack that too, read your inbox and ack again.'
      : isRepeat &&
        isUnacked &&
        `To ack the directive itself, ack again in ${REPEAT_WITHIN_MINUTES} minutes.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

export const ack = defineOperation({
  name: 'directive.ack',
  summary: 'Acknowledge a directive, or your answers about it: it leaves your list and stops waking you.',
  ...replyAt('ack'),
  input: aboutOne.extend({
    answer: z.string().optional().describe('For a button: clear only the answer with this id'),
    keep_answers: z.boolean().optional().describe('For a button: ack only the directive'),
  }),
  output: receipt.extend({
    answers: z.int().describe('How many answers it cleared'),
    cleared: clearedField,
    not_acked: z
      .string()
      .optional()
      .describe('Set if this was a repeat, or the directive is still in your inbox'),
  }),
  async run(request, input) {
    const call = await beginChange(request, input);
    const { tx, team } = call;
    const { slug, answer, if_version, keep_answers } = input;
    const actor = requireActor(call);
    const [all, found] = await together([
      ownAnswers(call, slug),
      findDirective(call, slug),
      mayBeSlug(slug) && tx.get(ackRowKey({ team: team.name, slug }, actor.name)),
    ]);
    // A button settles only what it was shown with: one answer, or the directive.
    const isButton = !!answer || !!keep_answers || if_version !== undefined;
    const waiting = all.filter(({ id }) => !isButton || id === answer);
    const clearing = { answers: waiting.length, cleared: await clearAnswers(call, waiting) };
    const leftAlone = {
      slug,
      agent: actor.name,
      status: found?.status ?? 'abandoned',
      next_at: null,
      ...clearing,
    };
    if (answer || (waiting.length > 0 && !found)) return leftAlone;
    const own = await readReply(call, input);
    // Acking a follow-up must not hide the work that it is about.
    if (!isButton && !isBroadcast(own.directive)) {
      const isRepeat = waiting.length === 0 && (await repeatsClearing(tx, own));
      if (waiting.length > 0) await noteClearing(tx, own);
      if (isRepeat || waiting.length > 0)
        return { ...leftAlone, not_acked: whyNotAcked(own, isRepeat, tx.nowMs) };
    }
    const { directive, ackRow } = own;
    const movesOn = isSeries(directive) && directive.assignee === ackRow.agent;
    const after = movesOn
      ? pastOccurrence(directive, tx.nowMs)
      : withAck(tx, own, { ackedAtMs: ackRow.ackedAtMs ?? tx.nowMs });
    const isNew = movesOn ? after !== directive : ackRow.ackedAtMs === undefined;
    if (isNew) record(tx, directive, { type: 'acked', agent: ackRow.agent });
    const isSilenced =
      directive.assignee === ackRow.agent && (isNew || directive.silence?.stage !== 'acked') && !movesOn;
    return { ...saveReply(tx, own, isSilenced ? progressed(after, tx.nowMs, false) : after), ...clearing };
  },
});

export const unack = defineOperation({
  name: 'directive.unack',
  summary: 'Undo your ack or your snooze, so that the directive is back in your inbox.',
  ...replyAt('unack'),
  async run(call, input) {
    const { tx } = call;
    const own = await beginReply(call, input);
    const { directive, ackRow } = own;
    if (isClosed(directive)) throw conflict(`It is ${directive.status}. Tell it again to reopen it.`);
    if (isSeries(directive) && (directive.notBeforeMs ?? 0) > tx.nowMs)
      throw conflict('It recurs, and has moved on. Reschedule it for 0s to see it now.');
    const isAssignee = directive.assignee === ackRow.agent;
    const isSnoozed = ((isAssignee ? directive : ackRow).snoozedUntilMs ?? 0) > tx.nowMs;
    if (ackRow.ackedAtMs === undefined && !isSnoozed) return saveReply(tx, own, directive);
    record(tx, directive, { type: 'unacked', agent: ackRow.agent });
    let after = withAck(tx, { ...own, ackRow: { ...ackRow, snoozedUntilMs: undefined } }, {});
    if (isSnoozed && isAssignee)
      after = repeating(
        { ...after, snoozedUntilMs: undefined, wake: undefined },
        after.repeat?.schedule,
        tx.nowMs,
      );
    if (after.wake || !awaitsAck(after) || !isAssignee) return saveReply(tx, own, after);
    const wake =
      futureWake(after, tx.nowMs) ?? wakeAfter(after, { type: 'directive.new', earlier: 0 }, tx.nowMs);
    return saveReply(tx, own, { ...after, wake });
  },
});

export const snooze = defineOperation({
  name: 'directive.snooze',
  summary: 'Hide one of your directives until later, when it wakes you again.',
  ...replyAt('snooze'),
  input: aboutOne.extend({ until: fields.whenField.describe('Such as "tomorrow 9am", 2h or an ISO time') }),
  output: receipt.extend({ until: z.string(), until_local: z.string(), time_zone: z.string() }),
  async run(call, input) {
    const { tx, team } = call;
    const { nowMs } = tx;
    const untilMs = parseWhen(input.until, nowMs, team.timeZone);
    if (untilMs <= nowMs) throw badRequest(`A snooze ends in the future, and ${engineTime(untilMs)} is not.`);
    const own = await beginReply(call, input);
    const { directive, stored, ackRow } = own;
    if (isClosed(directive)) throw conflict(`It is ${directive.status}, so there is nothing to snooze.`);
    const { notBeforeMs = 0 } = directive;
    if (notBeforeMs > untilMs)
      throw conflict(`It is hidden until ${engineTime(notBeforeMs)} anyway. Reschedule it to move it.`);
    let after = directive;
    if (isBroadcast(directive)) {
      saveAckRow(tx, directive, stored, { ...ackRow, ackedAtMs: undefined, snoozedUntilMs: untilMs });
      requestJob(tx, syncBroadcast, about(directive), untilMs);
    } else {
      if (directive.assignee !== ackRow.agent) throw forbidden(`Only ${directive.assignee} can snooze this.`);
      const snoozed = resurfaced({ ...directive, ...ATTENDED, snoozedUntilMs: untilMs }, { nowMs });
      after = repeating(snoozed, directive.repeat?.schedule, nowMs);
    }
    record(tx, directive, { type: 'snoozed', agent: ackRow.agent, detail: `until ${engineTime(untilMs)}` });
    const { timeZone = 'UTC' } = team;
    const until = {
      until: engineTime(untilMs),
      until_local: localTime(untilMs, timeZone),
      time_zone: timeZone,
    };
    return { ...saveReply(tx, own, after), ...until };
  },
});

export const respond = defineOperation({
  name: 'directive.respond',
  summary: 'Answer a directive and close it. Its sender is told. A broadcast is settled for you alone.',
  ...replyAt('respond'),
  input: aboutOne.extend({
    outcome: fields.outcomeField.describe('What came of it'),
    evidence: fields.longText.nullish().describe('What shows it'),
  }),
  output: receipt.extend({
    outcome: z.string(),
    closed: z.boolean(),
    not_closed: z.string().nullable().describe('Why it is still open'),
    cleared: clearedField,
  }),
  async run(request, input) {
    const call = await beginChange(request, input);
    const { tx } = call;
    const { slug, outcome } = input;
    const actor = requireActor(call);
    const [own, answers] = await together([readReply(call, input), ownAnswers(call, slug)]);
    // Whoever finishes work has made use of the answer to its own question.
    const isOwn = own.directive.assignee === actor.name && !isSeries(own.directive);
    const cleared = await clearAnswers(call, isOwn ? answers.filter(({ type }) => type === 'answered') : []);
    const { directive, notClosed } = await responded(tx, own, actor, {
      outcome,
      evidence: input.evidence || undefined,
    });
    return {
      ...saveReply(tx, own, directive),
      outcome,
      closed: !notClosed,
      not_closed: notClosed ?? null,
      cleared,
    };
  },
});
