// Serves one agent: asks the hub for a run, starts the program, keeps the run live, and reports its end.
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Acting } from '../../../client/call.ts';
import { HubRefusal } from '../../../client/errors.ts';
import type { Operations } from '../../../client/index.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../../shared/platform/clock.ts';
import { messageOf } from '../../../shared/platform/log.ts';
import { agentEnv, sessionActingAs } from '../../agent-key.ts';
import { Failure } from '../../failure.ts';
import type { Session } from '../../session.ts';
import type { Env } from '../../settings.ts';
import { oneLine, type Style } from '../../terminal.ts';
import { Bell } from './bell.ts';
import { isKnownDead, newHolder } from './holder.ts';
import { isPassing, persist } from './patience.ts';
import { endingOf } from './present.ts';
import { runInGroup } from './process-group.ts';
import type { BegunRun, Program, Result } from './programs.ts';
import type { RunnerSettings } from './settings.ts';

const RENEW_EVERY_MS = 30 * SECOND_MS;
const LONGEST_RETRY_MS = 5 * MINUTE_MS;
const FAREWELL_MS = 3 * SECOND_MS;
/** What a shell answers for a command that it cannot find. */
const CANNOT_START = 127;

export interface Serving {
  /** Ends the runner and its live run. */
  stop: AbortSignal;
  /** Ends it once its live run is over. */
  retire?: AbortSignal;
  /** Handle what waits, and end. */
  once?: boolean;
  json?: boolean;
  intervalMs?: number;
  /** Asked when the hub keeps nothing for the agent any more, as after `runner remove` on another machine. */
  isStillWanted?(): boolean;
}

type Begun = Operations['run.begin']['output'];
type Next = Pick<Operations['run.end']['output'], 'repeats' | 'is_idle'>;

export class Runner {
  readonly #settings: RunnerSettings;
  readonly #program: Program;
  readonly #serving: Serving;
  readonly #acting: Acting;
  readonly #holder: string;
  readonly #ending: AbortSignal;
  readonly #bell = new Bell();
  #session: Session;
  #name: string;
  #agentEnv?: { epoch: string; env: Env };
  #lastHindrance?: string;

  constructor(session: Session, settings: RunnerSettings, program: Program, serving: Serving) {
    this.#session = session;
    this.#settings = settings;
    this.#program = program;
    this.#serving = serving;
    this.#acting = { team: settings.team, agent: settings.agent };
    this.#name = settings.agent ?? settings.team;
    this.#holder = newHolder(session.env);
    this.#ending = AbortSignal.any([serving.stop, serving.retire ?? []].flat());
  }

  async serve(): Promise<void> {
    const { once, stop } = this.#serving;
    this.#session = await this.#persist(() => sessionActingAs(this.#session, this.#acting));
    await this.#register();
    if (once) return this.#work();
    const leaving = new AbortController();
    const acting = { ...this.#acting, agent: this.#name };
    this.#bell.listenTo(this.#session.connection(acting), { ...acting, of: 'runner' }, leaving.signal);
    this.#session.warn(`Watching ${this.#acting.team} for ${this.#name}.`, 'dim');
    try {
      await this.#work();
    } finally {
      leaving.abort();
      const farewell = { ...this.#acting, signal: AbortSignal.timeout(FAREWELL_MS) };
      if (stop.aborted) await this.#session.call('watch.leave', {}, farewell).catch(() => undefined);
    }
  }

  async #work(): Promise<void> {
    const { once, intervalMs = DAY_MS } = this.#serving;
    let [repeats, hasRun] = [0, false];
    while (!this.#ending.aborted) {
      const begun = await this.#begin();
      this.#noteHindrance(begun);
      if (!begun.run) {
        if (begun.retry_after === 0) continue;
        if (once) return hasRun ? undefined : this.#noteIdle();
        const askedMs = (begun.retry_after ?? Number.POSITIVE_INFINITY) * SECOND_MS;
        await this.#bell.wait(Math.min(askedMs, intervalMs), this.#ending);
        continue;
      }
      hasRun = true;
      const next = await this.#perform(begun.run);
      if (next.repeats) {
        if (once) throw new Failure(`${this.#name}: Its notification is kept.`);
        if (this.#ending.aborted) return;
        const pauseMs = Math.min(this.#program.firstRetryMs * 2 ** repeats++, LONGEST_RETRY_MS);
        this.#remark(`Its notification is kept, and runs again in ${pauseMs / SECOND_MS} s.`, 'yellow');
        await sleep(pauseMs, undefined, { signal: this.#ending });
      } else {
        repeats = 0;
        if (next.is_idle && !once) await this.#bell.wait(intervalMs, this.#ending);
      }
    }
  }

  async #register(): Promise<void> {
    const options = { ...this.#acting, signal: this.#ending };
    this.#name = (await this.#persist(() => this.#session.call('watch.start', {}, options))).agent;
  }

  async #begin(replaces?: string): Promise<Begun> {
    const input = {
      holder: this.#holder,
      machine: hostname(),
      program: this.#program.name,
      must_settle: this.#program.mustSettle,
      max_runs: this.#settings.maxRuns,
      stays: !this.#serving.once,
      replaces,
    };
    const options = { ...this.#acting, signal: this.#serving.stop };
    try {
      const begun = await this.#persist(() => this.#session.call('run.begin', input, options));
      return begun.held_by && isKnownDead(begun.held_by, this.#holder) ? this.#begin(begun.held_by) : begun;
    } catch (error) {
      const isGivenUp = error instanceof HubRefusal && error.status === 409;
      if (!isGivenUp || !this.#serving.isStillWanted?.()) throw error;
      await this.#register();
      return this.#begin();
    }
  }

  async #perform(run: BegunRun): Promise<Next> {
    const { id, ids, notification, summary } = run;
    const { json, stop, once } = this.#serving;
    const over = new AbortController();
    const renewing = this.#keepLive(id, over);
    const onStop = (): void => over.abort();
    stop.addEventListener('abort', onStop);
    this.#remark(`Started for: ${oneLine(summary)}`);
    const { exitCode, cutShort, usage, words } = await this.#execute(run, over.signal);
    stop.removeEventListener('abort', onStop);
    over.abort();
    await renewing;
    if (words) json ? this.#session.warn(words) : this.#session.print(words);
    const report = { id, exit_code: exitCode, cut_short: cutShort, usage };
    const { repeats, is_idle, ...ended } = await this.#persist(() => {
      const signal = stop.aborted ? AbortSignal.timeout(FAREWELL_MS) : undefined;
      return this.#session.call('run.end', report, { ...this.#acting, signal });
    });
    this.#remark(endingOf(ended), ended.outcome === 'done' ? 'dim' : 'yellow');
    if (json) this.#session.printJson({ agent: this.#name, ids, type: notification.type, ...ended });
    if (once && ended.outcome !== 'done') this.#session.exitCode = 1;
    return { repeats, is_idle };
  }

  async #execute(run: BegunRun, stop: AbortSignal): Promise<Result> {
    const { cwd, timeoutMs } = this.#settings;
    const output = this.#serving.json ? process.stderr : 'inherit';
    try {
      if (this.#agentEnv?.epoch !== run.epoch) {
        const env = await this.#persist(() =>
          agentEnv(this.#session, { ...this.#acting, agent: this.#name }),
        );
        this.#agentEnv = { epoch: run.epoch, env };
      }
      const env = { ...this.#agentEnv.env, MAILROOM_RUN: run.id };
      return await this.#program.run(run, env, (launch) =>
        runInGroup(launch, { cwd, timeoutMs, stop, output }),
      );
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      const advice = isMissing ? `. Is the program on the PATH, and is ${cwd ?? 'its folder'} there?` : '';
      this.#remark(`It could not be started: ${messageOf(error)}${advice}`, 'red');
      return { exitCode: CANNOT_START, cutShort: stop.aborted ? 'stopped' : undefined };
    }
  }

  /** A hub that is away does not end the run. One that has given the agent to another run does. */
  async #keepLive(id: string, over: AbortController): Promise<void> {
    const options = { ...this.#acting, signal: over.signal };
    for (;;) {
      await this.#bell.wait(RENEW_EVERY_MS, over.signal);
      if (over.signal.aborted) return;
      await this.#session.call('run.renew', { id }, options).catch((error) => {
        if (isPassing(error)) return;
        this.#remark(`Its run is ended: ${messageOf(error)}`, 'red');
        over.abort();
      });
    }
  }

  /** A person takes silence for a fault, but cron would mail every line. */
  #noteIdle(): void {
    if (this.#session.terminal.stderr.isTTY && !this.#lastHindrance)
      this.#remark('Nothing to start it for now.');
  }

  /** Each is said once, until it is over. */
  #noteHindrance({ held_by, is_capped }: Begun): void {
    const capped = `It has had its ${this.#settings.maxRuns} runs of the day. See --max-runs.`;
    const hindrance =
      (held_by && 'Another process has a live run of it.') || (is_capped && capped) || undefined;
    if (hindrance && hindrance !== this.#lastHindrance) this.#remark(hindrance, 'yellow');
    this.#lastHindrance = hindrance;
  }

  #persist<T>(call: () => Promise<T>): Promise<T> {
    if (this.#serving.once) return call();
    return persist(call, this.#serving.stop, (text) => this.#remark(text, 'yellow'));
  }

  #remark(text: string, style: Style = 'dim'): void {
    this.#session.warn(`${this.#name}: ${text}`, style);
  }
}
