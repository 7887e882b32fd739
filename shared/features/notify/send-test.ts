import type { TeamCall } from '../../kernel/operations/operation.ts';
import { transact } from '../../kernel/transactions/transact.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { conflict } from '../../platform/refusal.ts';
import { envelopeOf } from './envelope.ts';
import { type Attempt, saveNotification } from './notification.ts';
import { draft } from './notify.ts';
import { post, type Tried } from './post.ts';
import type { Recipient } from './recipient.ts';
import { readSettings } from './settings.ts';
import { noteHealth } from './target-health.ts';
import { isQueue, kindOf, type TargetKind } from './target-kind.ts';
import { labelOf, openCredentials, stateOf, takes } from './targets.ts';
import { viewOfAttempt } from './views.ts';

const SUSPENDED = 'It is suspended, so nothing was sent. See `mailroom agent confirm`.';

/** A failed attempt, if a target that took the test would not take a tap. */
async function tryButtons(
  { hub }: Transaction,
  kind: TargetKind,
  to: Recipient,
  { target, attempt }: Tried,
): Promise<Attempt[]> {
  if (!target.hasButtons || attempt.error || isQueue(kind)) return [];
  const error = await kind.testButtons?.(hub, target, await openCredentials(hub, to, target));
  return error ? [{ ...attempt, target: `${attempt.target}, its buttons`, status: undefined, error }] : [];
}

/** Goes past quiet hours and the retries, and gives a disabled target another chance. */
export async function sendTest({ hub, tx }: TeamCall, kinds: readonly TargetKind[], to: Recipient) {
  const notification = await draft(tx, to, {
    type: 'test',
    data: {},
    text: `This is a test for ${to.name}.`,
  });
  const targets = (await readSettings(tx, to)).targets.filter((target) => takes(target, notification));
  if (targets.length === 0)
    throw conflict(`No target is set for ${to.name}. Add one with \`mailroom notify add\`.`);
  const states = await Promise.all(targets.map((target) => stateOf(tx, to, target)));
  const suspended = targets.filter((_, index) => states[index] === 'suspended');
  const others = targets.filter((target) => !suspended.includes(target));
  const posting = { to, id: notification.id, envelope: await envelopeOf(tx, to, [notification]) };
  const tries: Tried[] = await Promise.all(
    others.flatMap((target) => {
      const kind = kindOf(kinds, target);
      return isQueue(kind) ? [] : [post(tx, kind, target, posting)];
    }),
  );
  const taps = await Promise.all(
    tries.map((tried) => tryButtons(tx, kindOf(kinds, tried.target), to, tried)),
  );
  const attempts = [
    ...tries.map(({ attempt }) => attempt),
    ...taps.flat(),
    ...suspended.map((target) => ({
      atMs: tx.nowMs,
      targetId: target.id,
      target: labelOf(target),
      error: SUSPENDED,
    })),
  ];
  const queues = others.map((target) => kindOf(kinds, target)).filter(isQueue);
  // In a commit of its own, so that a conflict cannot send the test again.
  await transact(hub, async (recording) => {
    const unsent = queues.length > 0 ? 'pending' : 'failed';
    const outcome = attempts.some(({ error }) => !error) ? 'delivered' : unsent;
    saveNotification(recording, to, { ...notification, attempts, outcome });
    for (const queue of queues) await queue.enqueue(recording, to, notification);
    await noteHealth(recording, to, tries);
  });
  return {
    ok: attempts.every(({ error }) => !error),
    attempts: attempts.map(viewOfAttempt),
    watch: queues.length > 0,
  };
}
