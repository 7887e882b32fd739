// A tap runs the operation behind its button, as the notification's reader.

import * as z from 'zod';
import { isNeeded } from '../../features/notify/envelope.ts';
import { findRecipient, type Recipient } from '../../features/notify/recipient.ts';
import { readMainSettings, type Target } from '../../features/notify/settings.ts';
import { stateOf } from '../../features/notify/targets.ts';
import { isSuspended } from '../../kernel/identity/suspension.ts';
import { teamKey } from '../../kernel/identity/team.ts';
import { requestJob } from '../../kernel/jobs/job.ts';
import { defineOperation, mayCall } from '../../kernel/operations/operation.ts';
import { parseInput } from '../../kernel/operations/parse-input.ts';
import { findOperation, type Registry } from '../../kernel/operations/registry.ts';
import { tellTeamToLook } from '../../kernel/push/push.ts';
import type { Decide } from '../../kernel/transactions/transact.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import type { Hub } from '../../platform/hub.ts';
import { forbidden, notFound, Refusal } from '../../platform/refusal.ts';
import { followPhone, type Phone, SHOWN_MS, type Shown, saveShown, shownOn } from './shown.ts';
import { type Button, buttonOf } from './tokens.ts';

export const TAP_PATH = '/v1/taps';

export interface Receiver {
  to: Recipient;
  target: Target;
}

/** Undefined once the member or the target is removed, or the target is suspended or disabled. */
export async function receiverOf(
  tx: Transaction,
  { team, recipientId, targetId }: Phone,
): Promise<Receiver | undefined> {
  const to = await findRecipient(tx, { team, id: recipientId });
  const target = to && (await readMainSettings(tx, to)).targets.find(({ id }) => id === targetId);
  return to && target && (await stateOf(tx, to, target)) === 'working' ? { to, target } : undefined;
}

export async function haveEnded(
  tx: Transaction,
  { to, target }: Receiver,
  { atMs, buttons }: Shown,
): Promise<boolean> {
  if (tx.nowMs >= atMs + SHOWN_MS) return true;
  if (!buttons) return false;
  return !target.hasButtons || (to.kind !== 'owner' && (await isSuspended(tx, to, buttons.readersKey)));
}

/** Returns the button's label. Using up the token and what it decides are one commit. */
export async function press(
  tx: Transaction,
  registry: Registry,
  { phone, id, index }: Button,
): Promise<string> {
  const [shown, team, receiver] = await Promise.all([
    tx.get(shownOn(phone).at(id)),
    tx.get(teamKey(phone.team)),
    receiverOf(tx, phone),
  ]);
  const action = shown?.buttons?.actions[index];
  if (!action || !team || !receiver || (await haveEnded(tx, receiver, shown)))
    throw new Refusal(410, 'button expired', 'This button no longer works, so nothing was changed.');
  if (shown.isTapped || !(await isNeeded(tx, shown.need)))
    throw new Refusal(409, 'already settled', 'This was already settled, so nothing was changed.');
  tx.guard(shown.need.key);
  const { to } = receiver;
  const operation = findOperation(registry, action.operation);
  if (!operation || !mayCall(to.kind, operation)) throw forbidden(`${to.name} may not do this.`);
  const member = to.kind === 'owner' ? undefined : to;
  const call = { hub: tx.hub, tx, role: to.kind, team, member, reactions: registry.reactions };
  await operation.run(call, parseInput(operation, action.input));
  saveShown(tx, phone, { ...shown, isTapped: true });
  return action.label;
}

/** Makes one change, as a job's step or by itself. */
export type Commit = (decide: Decide<unknown>) => Promise<unknown>;

/**
 * Takes a message of a phone's reply topic, and ignores what is not a token of that phone: anyone may write there,
 * and two members may share one. A tap that is read twice is used once.
 */
export async function takeTap(
  hub: Hub,
  registry: Registry,
  phone: Phone,
  text: string,
  commit: Commit,
): Promise<void> {
  const button = await buttonOf(hub, text);
  if (!button || shownOn(button.phone).partition !== shownOn(phone).partition) return;
  try {
    await commit((tx) => press(tx, registry, button));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await commit(async (tx) => {
      const shown = await tx.get(shownOn(phone).at(button.id));
      if (shown && !shown.isTapped) saveShown(tx, phone, { ...shown, isTapped: true, refusal: error.hint });
    });
  }
}

/** The registry is passed late, since this operation is part of it. */
export const defineTap = (registry: () => Registry) =>
  defineOperation({
    name: 'notify.tap',
    summary: "Take a tap on a notification's button. Its token is its only proof, and works once.",
    access: 'anyone',
    scope: 'hub',
    http: {
      method: 'POST',
      path: TAP_PATH,
      maxBodyBytes: 1024,
      isForAnyOrigin: true,
      // ntfy's web app taps from a page of its own.
      respond: (output) => Response.json(output, { headers: { 'access-control-allow-origin': '*' } }),
    },
    input: z.strictObject({ token: z.string() }),
    output: z.object({ done: z.string().describe("The button's label") }),
    async run({ hub, tx }, { token }) {
      const button = await buttonOf(hub, token);
      if (!button) throw notFound('That is no button of this hub.');
      const done = await press(tx, registry(), button);
      requestJob(tx, followPhone, button.phone);
      tellTeamToLook(tx, button.phone.team);
      return { done };
    },
  });
