// A subscription to a reply topic takes each tap as it comes. The job in follow.ts still polls, for what this misses.

import type { Credentials } from '../../features/notify/targets.ts';
import { requestJob } from '../../kernel/jobs/job.ts';
import type { Registry } from '../../kernel/operations/registry.ts';
import { tellTeamToLook } from '../../kernel/push/push.ts';
import { transact } from '../../kernel/transactions/transact.ts';
import { MINUTE_MS } from '../../platform/clock.ts';
import { type Hub, perHub } from '../../platform/hub.ts';
import { messageOf } from '../../platform/log.ts';
import { subscribe } from './server.ts';
import { followPhone, type Phone, shownOn } from './shown.ts';
import { type Commit, takeTap } from './taps.ts';
import { replyTopicOf } from './topic.ts';

/** ntfy allows an address 30 connections, and a phone at home has the hub's address. */
const MAX_FOR_ONE_SERVER = 10;
/** A connection can die unnoticed, so none is trusted for longer. */
const LASTS_MS = 15 * MINUTE_MS;
const RETRY_MS = MINUTE_MS;

interface Subscription {
  origin: string;
  startedAtMs: number;
  hasEnded?: boolean;
}

/** By phone. */
const subscriptions = perHub(() => new Map<string, Subscription>());

async function hear(hub: Hub, registry: Registry, phone: Phone, credentials: Credentials): Promise<void> {
  const commit: Commit = (decide) =>
    transact(hub, async (tx) => {
      await decide(tx);
      if (tx.writes.size === 0) return;
      requestJob(tx, followPhone, phone);
      tellTeamToLook(tx, phone.team);
    });
  const topic = replyTopicOf(credentials.url, phone.targetId);
  await subscribe(hub, credentials, topic, LASTS_MS, (text) =>
    takeTap(hub, registry, phone, text, commit).catch((error) =>
      hub.log('warn', 'A tap was left for the next poll', { cause: messageOf(error) }),
    ),
  );
}

/** Subscribes, unless the phone has a subscription or cannot have one. Returns whether it made a request. */
export function listenForTaps(hub: Hub, registry: Registry, phone: Phone, credentials: Credentials): boolean {
  // Only a hub that is one process can keep a connection after its job has ended. The others have a public address.
  if (!hub.giveWay) return false;
  const [all, nowMs] = [subscriptions(hub), hub.clock.nowMs()];
  for (const [id, { hasEnded, startedAtMs }] of all)
    if (hasEnded && Math.abs(nowMs - startedAtMs) >= RETRY_MS) all.delete(id);
  const [id, { origin }] = [shownOn(phone).partition, new URL(credentials.url)];
  const others = [...all.values()].filter((other) => other.origin === origin);
  if (all.has(id) || others.length >= MAX_FOR_ONE_SERVER) return false;
  const subscription: Subscription = { origin, startedAtMs: nowMs };
  all.set(id, subscription);
  void hear(hub, registry, phone, credentials)
    .catch((error) => hub.log('warn', 'A subscription to taps failed', { cause: messageOf(error) }))
    .finally(() => {
      subscription.hasEnded = true;
    });
  return true;
}
