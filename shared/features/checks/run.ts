// A run that keeps state, on arrival or on schedule: read the sources, decide, and commit the report.

import { membersById } from '../../kernel/identity/member.ts';
import { isSinceAssignment } from '../../kernel/identity/privacy.ts';
import { handleJob, type JobHandler, type JobRun } from '../../kernel/jobs/handler.ts';
import { requestJob } from '../../kernel/jobs/job.ts';
import { discard, loadText, storeText } from '../../kernel/jobs/stored-text.ts';
import type { Decide } from '../../kernel/transactions/transact.ts';
import { Transaction } from '../../kernel/transactions/transaction.ts';
import { burstEndMs } from '../mail/wake/bursts.ts';
import { newId } from '../notify/notification.ts';
import { fetchMail } from '../sources/reading.ts';
import { type Check, checkKey, defaultCheckOf, inForce, listChecks, refOf, saveCheck } from './check.ts';
import { withCheckpoint } from './checkpoints.ts';
import { commitRun, type Decided, rereadCheck } from './commit.ts';
import { type ArrivalParams, type CheckRef, runOnArrival, runOnSchedule } from './job-kinds.ts';
import { failureSections, openMail, planConversations, type RunContext } from './open-sources.ts';
import type { Checkpoint } from './rules/checkpoint.ts';
import { isFailure } from './rules/conversation.ts';
import { beginRun } from './schedule.ts';
import { type Progress, problemFrom, SourceRun, Superseded } from './source-run.ts';
import { readTold, toldKey } from './told.ts';

type Running = NonNullable<Check['running']>;
/** `running` is set for a scheduled run, which alone reads the member's outside sources. */
type Start = Pick<RunContext, 'member' | 'check' | 'allMail'> & { running?: Running };

async function openConversations(job: JobRun, context: RunContext, running: Running): Promise<SourceRun[]> {
  const { progress, startedAtMs } = running;
  const saved: Record<string, Progress> = progress ? JSON.parse(await loadText(job.hub, progress)) : {};
  return (await planConversations(context, startedAtMs)).map((plan) => {
    const save = (checkpoint: Checkpoint): Promise<void> =>
      job.step(async (tx) => {
        const current = await rereadCheck(tx, context.check);
        saveCheck(tx, await withCheckpoint(tx, current, plan.name, checkpoint));
      });
    return new SourceRun({ ...plan, save, progress: saved[plan.name] });
  });
}

/** For a run that is too large for one job. */
async function continueLater(
  tx: Transaction,
  check: Check,
  running: Running,
  sources: SourceRun[],
): Promise<void> {
  let current = await rereadCheck(tx, check);
  for (const { plan, checkpoint } of sources)
    if (checkpoint) current = await withCheckpoint(tx, current, plan.name, checkpoint, plan.checkpointText);
  const progress = JSON.stringify(Object.fromEntries(sources.map((one) => [one.plan.name, one.progress])));
  discard(tx, running.progress ?? '');
  saveCheck(tx, { ...current, running: { ...running, progress: await storeText(tx.hub, progress) } });
  requestJob(tx, runOnSchedule, refOf(check));
}

async function mirror(
  check: Check,
  { plan, checkpoint, section }: Decided,
  lastCheckedMs?: number,
): Promise<void> {
  const { source, terms } = plan;
  if (!checkpoint || !terms.mayWrite || !source.mirror) return;
  const problems = await source
    .mirror({ id: check.id, name: check.name, lastCheckedMs, checkpoint })
    .catch((error) => [problemFrom(error, 'mirror-unsaved')]);
  section.problems.push(...problems.map((problem) => ({ ...problem, level: 'remark' as const })));
}

async function runCheck(
  job: JobRun,
  start: Start,
  commit: (change: Decide<void>) => Promise<void>,
  reads: Transaction = new Transaction(job.hub),
): Promise<void> {
  const { hub } = job;
  const { member, check, running } = start;
  const mayShow = (atMs: number): boolean => isSinceAssignment(member, atMs);
  const context: RunContext = { ...start, hub, kind: 'scheduled', mayShow };
  const conversations = running ? await openConversations(job, context, running) : [];
  try {
    let isRead = true;
    for (const source of conversations)
      isRead &&= (await source.proceed(job.hasTimeLeft)) && job.hasTimeLeft();
    if (running && !isRead) return await commit((tx) => continueLater(tx, check, running, conversations));

    const fetchProblems = running ? await fetchMail(job, member) : [];
    const told = await readTold(reads, member);
    const toldRow = JSON.stringify(await reads.get(toldKey(member)));
    const mail = await openMail({ ...context, told });
    await mail.proceed(() => true);

    const nowMs = hub.clock.nowMs();
    const reportId = newId(hub, nowMs);
    const decided = [mail, ...conversations].map((source) => ({
      plan: source.plan,
      repairFor: source.progress.repairFor,
      ...source.decide(reportId, nowMs),
    }));
    const sections = [
      ...decided.map(({ section }) => section),
      ...failureSections(fetchProblems, mail.preferences),
    ];
    const isComplete = !sections.some(({ problems }) => problems.some(isFailure));
    const lastCheckedMs =
      running && isComplete ? Math.max(check.lastCheckedMs ?? 0, running.startedAtMs) : check.lastCheckedMs;
    for (const one of decided) await mirror(check, one, lastCheckedMs);

    const isRebuilt = mail.checkpoint?.stage === 'rebuilt';
    await commit(async (tx) => {
      // A repair, a delivery and a run on arrival all do without the member's lease.
      if (JSON.stringify(await tx.get(toldKey(member))) !== toldRow) throw new Superseded();
      if (!running) tx.guard(toldKey(member));
      await commitRun(tx, { ...start, told, reportId, decided, sections, lastCheckedMs, isRebuilt });
    });
  } finally {
    for (const { plan } of conversations) await plan.source.close?.();
  }
}

async function restartIfSuperseded(
  job: JobRun,
  run: () => Promise<void>,
  request: Decide<void>,
): Promise<void> {
  try {
    await run();
  } catch (error) {
    if (!(error instanceof Superseded)) throw error;
    await job.finish(request);
  }
}

export async function runScheduledCheck(job: JobRun<CheckRef>): Promise<void> {
  const { params } = job;
  const start = await job.step(async (tx) => {
    const [found, member] = await Promise.all([
      tx.get(checkKey(params)),
      tx.get(membersById(params.team).at(params.memberId)),
    ]);
    const check = found && member && beginRun(tx, found);
    return check && member && { member, check, running: check.running };
  });
  if (!start) return;
  await restartIfSuperseded(
    job,
    () => runCheck(job, start, job.finish),
    (tx) => requestJob(tx, runOnSchedule, params),
  );
}

/** Has each of a member's checks look at its mail. */
async function runArrivalChecks(job: JobRun<ArrivalParams>): Promise<void> {
  const { hub, params } = job;
  const { team, memberId, allMail } = params;
  const reads = new Transaction(hub);
  const [member, found, gatheredAtMs] = await Promise.all([
    reads.get(membersById(team).at(memberId)),
    listChecks(hub, team, memberId),
    burstEndMs(reads, { team, id: memberId }),
  ]);
  if (!member) return;
  if (gatheredAtMs) return job.finish((tx) => requestJob(tx, runOnArrival, params, gatheredAtMs));
  const checks = (found.length > 0 ? inForce(found) : [defaultCheckOf(member)]).filter(
    ({ isPaused }) => !isPaused,
  );
  await restartIfSuperseded(
    job,
    async () => {
      for (const check of checks) {
        const commit = check === checks.at(-1) ? job.finish : job.step;
        // Each check changes what the next must read.
        await runCheck(job, { member, check, allMail }, commit, check === checks[0] ? reads : undefined);
      }
    },
    (tx) => requestJob(tx, runOnArrival, params),
  );
}

/** Each of its commits depends on what had been told. */
export const arrivalChecks: JobHandler = { ...handleJob(runOnArrival, runArrivalChecks), isOptimistic: true };
