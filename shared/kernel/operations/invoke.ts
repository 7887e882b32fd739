import { MINUTE_MS } from '../../platform/clock.ts';
import { type Hub, perHub } from '../../platform/hub.ts';
import { messageOf } from '../../platform/log.ts';
import { forbidden } from '../../platform/refusal.ts';
import type { Identity } from '../identity/keys.ts';
import type { Member } from '../identity/member.ts';
import { joinRequestedJobs } from '../jobs/joining.ts';
import { tellTeamToLook } from '../push/push.ts';
import { transact } from '../transactions/transact.ts';
import type { Transaction } from '../transactions/transaction.ts';
import { type Named, resolveActing } from './acting.ts';
import { announce, type Hook } from './hooks.ts';
import { answerOnce } from './idempotency.ts';
import { type Call, mayCall, type Operation } from './operation.ts';
import { parseInput } from './parse-input.ts';
import { limitRate } from './rate-limit.ts';
import type { Registry } from './registry.ts';

export interface Caller extends Named {
  /** Undefined only for an operation that anyone may call. */
  identity: Identity | undefined;
  idempotencyKey?: string;
}

export interface Invocation extends Caller {
  input: unknown;
}

/** A member changed something with its own key. Told in a commit of its own, at most once a minute. */
export const memberActed: Hook<Member> = { name: 'member.acted' };

/** An operation that may write is about to run. A reaction can refuse it. */
export const changeStarting: Hook<{ operation: string; input: Record<string, unknown> }> = {
  name: 'change.starting',
};

const lastActedMs = perHub(() => new Map<string, number>());

async function noteActivity(hub: Hub, member: Member, callWith: (tx: Transaction) => Call): Promise<void> {
  const nowMs = hub.clock.nowMs();
  if (nowMs - (lastActedMs(hub).get(member.id) ?? 0) < MINUTE_MS) return;
  lastActedMs(hub).set(member.id, nowMs);
  await transact(hub, (tx) => announce(callWith(tx), memberActed, member)).catch((error) =>
    hub.log('warn', 'Presence was not renewed', { cause: messageOf(error) }),
  );
}

/** The one path by which REST, MCP and the console run an operation: rate, access, input, one commit. */
export async function invoke(
  hub: Hub,
  registry: Registry,
  operation: Operation,
  request: Invocation,
): Promise<unknown> {
  const { identity, idempotencyKey } = request;
  const role = identity?.role ?? 'anyone';
  if (identity) limitRate(hub, identity.keyHash);
  if (!mayCall(role, operation)) {
    const needed = operation.access === 'owner' ? "the owner's key" : "a person's key or the owner's";
    throw operation.refuseRole?.() ?? forbidden(`This needs ${needed}.`);
  }
  const acting = identity ? await resolveActing(hub, identity, operation.scope, request) : {};
  const input = parseInput(operation, request.input);
  const callWith = (tx: Transaction): Call => ({ hub, tx, role, reactions: registry.reactions, ...acting });
  const decide = async (tx: Transaction): Promise<unknown> => {
    const call = callWith(tx);
    if (call.team && operation.http.method !== 'GET') tellTeamToLook(tx, call.team.name);
    const run = async (): Promise<unknown> => {
      if (operation.http.method !== 'GET')
        await announce(call, changeStarting, { operation: operation.name, input });
      return operation.run(call, input);
    };
    const output = await (idempotencyKey
      ? answerOnce(call, { key: idempotencyKey, operation: operation.name, input }, run)
      : run());
    await joinRequestedJobs(tx, registry.joining ?? []);
    return output;
  };
  const lane = operation.lane?.(acting, input);
  // A line for each operation of each team, so that a cheap call does not wait behind many dear ones.
  await hub.giveWay?.({
    group: `${acting.team?.name}/${operation.name}`,
    id: identity?.keyHash ?? lane ?? '',
  });
  const output = await transact(hub, decide, lane);
  if (identity?.member && operation.http.method !== 'GET' && !operation.isPolled)
    await noteActivity(hub, identity.member, callWith);
  return output;
}
