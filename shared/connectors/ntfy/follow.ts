// While a phone shows open work, a job takes its taps from the reply topic, and clears what is settled.

import { endProblem, forgetProblem, raiseProblem } from '../../features/notify/problems.ts';
import { openCredentials } from '../../features/notify/targets.ts';
import { allRows, erase } from '../../kernel/jobs/erase.ts';
import { handleJob, type JobHandler, type JobRun } from '../../kernel/jobs/handler.ts';
import { cancelJob, requestJob } from '../../kernel/jobs/job.ts';
import type { Registry } from '../../kernel/operations/registry.ts';
import { Transaction } from '../../kernel/transactions/transaction.ts';
import { MINUTE_MS } from '../../platform/clock.ts';
import { readValue, readValues, rows } from '../../platform/rows.ts';
import type { Key } from '../../platform/store.ts';
import { listenForTaps } from './listening.ts';
import { spend, waitAfter } from './pace.ts';
import { causeOf, isOk, type Reply, readTopic } from './server.ts';
import { followPhone, type Phone, SHOWN_MS, type Shown, shownOn } from './shown.ts';
import { receiverOf, takeTap } from './taps.ts';
import { type Following, tidy } from './tidy.ts';
import { replyTopicOf } from './topic.ts';

const GRACE_MS = 5 * MINUTE_MS;

interface Progress {
  /** The last message read from the reply topic. */
  since?: string;
  /** When the next run was planned for. */
  nextAtMs?: number;
}

const progressKey = ({ team, recipientId, targetId }: Phone): Key<Progress> =>
  rows<Progress>('jobs', 'ntfy-progress', team, recipientId).at(targetId);
const problemOf = ({ targetId }: Phone): string => `buttons/${targetId}`;
const awaitsTap = ({ buttons, isTapped }: Shown): boolean => !!buttons?.isViaTopic && !isTapped;

/** Undefined if no button leads to the reply topic. */
async function takeTaps(following: Following, registry: Registry, since: string | undefined) {
  const { job, phone, credentials } = following;
  if (!(await readValues(job.hub.store, shownOn(phone))).some(awaitsTap)) return undefined;
  // First, so that no tap falls between the two.
  const requests = listenForTaps(job.hub, registry, phone, credentials) ? 2 : 1;
  const read = await readTopic(job.hub, credentials, replyTopicOf(credentials.url, phone.targetId), since);
  for (const { text } of read.messages) await takeTap(job.hub, registry, phone, text, job.step);
  return { ...read, requests };
}

function noteRead(tx: Transaction, { to, target, phone }: Following, answer: Reply): Promise<void> {
  if (isOk(answer)) return endProblem(tx, to, problemOf(phone));
  const text = `Taps on the buttons of ${to.name} cannot be read from ${target.origin}. ${causeOf(answer)}`;
  return raiseProblem(tx, { member: to, key: problemOf(phone), text, to: 'person', graceMs: GRACE_MS });
}

async function follow(job: JobRun, phone: Phone, registry: Registry): Promise<unknown> {
  const { hub } = job;
  const address = { team: phone.team, id: phone.recipientId };
  const receiver = await receiverOf(new Transaction(hub), phone);
  if (!receiver) {
    await erase(job, allRows(hub, shownOn(phone)));
    return job.finish((tx) => forgetProblem(tx, address, problemOf(phone)));
  }
  const credentials = await openCredentials(hub, address, receiver.target);
  const following = { ...receiver, job, phone, credentials };
  const before = await readValue(hub.store, progressKey(phone));
  const read = await takeTaps(following, registry, before?.since);
  const { left, requests } = await tidy(following);
  const awaitsTaps = left.some(awaitsTap);
  return job.finish(async (tx) => {
    if (read && awaitsTaps) await noteRead(tx, following, read);
    else await forgetProblem(tx, address, problemOf(phone));
    const pauseMs = await spend(tx, receiver.target.origin ?? '', requests + (read?.requests ?? 0));
    const ageMs = tx.nowMs - Math.max(...left.map(({ atMs }) => atMs));
    const nextAtMs =
      left.length > 0 ? tx.nowMs + Math.ceil(Math.max(waitAfter(ageMs, awaitsTaps), pauseMs)) : undefined;
    // A new notification starts a run of its own, which takes the place of the planned one.
    const repeat = { ...phone, isRepeat: true };
    if (before?.nextAtMs && before.nextAtMs !== job.dueAtMs)
      cancelJob(tx, followPhone, repeat, before.nextAtMs);
    if (nextAtMs) requestJob(tx, followPhone, repeat, nextAtMs);
    const since = read?.messages.at(-1)?.id ?? before?.since;
    tx.put(progressKey(phone), { since, nextAtMs }, { expiresAtMs: tx.nowMs + SHOWN_MS });
  });
}

export const phoneFollowing = (registry: Registry): JobHandler =>
  handleJob(followPhone, (job) => {
    const { team, recipientId, targetId } = job.params;
    return follow(job, { team, recipientId, targetId }, registry);
  });
