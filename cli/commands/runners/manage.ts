import { existsSync, rmSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Acting } from '../../../client/call.ts';
import { messageOf } from '../../../shared/platform/log.ts';
import { agentEnv } from '../../agent-key.ts';
import { Failure } from '../../failure.ts';
import { render } from '../../render.ts';
import type { Session } from '../../session.ts';
import { type Env, hubInUse } from '../../settings.ts';
import { shellWord } from '../../terminal.ts';
import { presets } from './presets.ts';
import {
  folderOf,
  idOf,
  readRunners,
  type SavedRunner,
  sessionFor,
  urlServedHere,
  writeRunners,
} from './saved.ts';
import type { RunnerSettings } from './settings.ts';

const isOnPath = (program: string, { PATH = '' }: Env): boolean =>
  PATH.split(delimiter).some((folder) =>
    ['', '.exe'].some((ending) => existsSync(join(folder, program + ending))),
  );

const savedUrl = (env: Env, url: string | undefined): string | undefined =>
  url === urlServedHere(env) ? undefined : url;

const viewOf = ({ team, agent, preset, args = [], exec, cwd, timeoutMs, maxRuns, url }: SavedRunner) => ({
  team,
  agent,
  program: exec ?? [preset, ...args.map(shellWord)].join(' '),
  folder: cwd,
  timeout_seconds: timeoutMs / 1000,
  max_runs: maxRuns,
  hub: url ?? 'this machine',
});

export async function add(
  session: Session,
  settings: RunnerSettings & { agent: string },
  json?: boolean,
): Promise<void> {
  const { env } = session;
  const { team, preset } = settings;
  const cwd = resolve(settings.cwd ?? '.');
  if (!existsSync(cwd) || !statSync(cwd).isDirectory()) throw new Failure(`${cwd} is not a folder.`);
  const {
    MAILROOM_URL: url,
    MAILROOM_KEY: key,
    MAILROOM_AGENT: agent = '',
  } = await agentEnv(session, settings);
  // The hub refuses a key that is another member's, or another team's.
  await session.call('run.list', { limit: 1, agent: settings.agent }, { team });
  const runner: SavedRunner = {
    ...settings,
    agent,
    cwd,
    url: savedUrl(env, url),
    key: env.MAILROOM_KEY ? key : undefined,
    savedAt: new Date().toISOString(),
  };
  const changedFile = preset && (await presets[preset].prepare?.(cwd));
  const before = readRunners(env);
  const others = before.filter((other) => idOf(other) !== idOf(runner));
  await writeRunners(env, [...others, runner]);
  if (changedFile) session.warn(`Added Mailroom's MCP server, with no key, to ${changedFile}.`, 'dim');
  if (preset && !isOnPath(preset, env))
    session.warn(
      `${preset} is not on the PATH. Install it, and sign in, before ${agent} is woken.`,
      'yellow',
    );
  if (json) return session.printJson(viewOf(runner));
  const verb = others.length < before.length ? 'Replaced' : 'Saved';
  session.print(`${verb} the runner of ${agent}: ${viewOf(runner).program}, in ${cwd}.`);
  session.print('`mailroom run` serves it, and `mailroom service install` keeps that going.');
}

export function list(session: Session, json?: boolean): void {
  const items = readRunners(session.env).map(viewOf);
  if (json) session.printJson({ items });
  else session.print(items.length > 0 ? render({ items }) : 'No runner is saved on this machine.');
}

export async function remove(session: Session, { team, agent }: Acting, json?: boolean): Promise<void> {
  const { env } = session;
  const all = readRunners(env);
  const named = all.filter((saved) => saved.team === team && saved.agent.normalize() === agent?.normalize());
  const runner = named.find(({ url }) => url === savedUrl(env, hubInUse(env))) ?? named[0];
  if (!runner)
    throw new Failure(`No runner is saved here for ${agent} of ${team}. See \`mailroom runner list\`.`);
  await writeRunners(
    env,
    all.filter((saved) => saved !== runner),
  );
  rmSync(folderOf(env, runner), { recursive: true, force: true });
  const hubError = await sessionFor(session, runner)
    .call('watch.stop', { agent: runner.agent }, { team })
    .then(() => undefined, messageOf);
  if (hubError) {
    const command = `mailroom notify unwatch ${team} --agent ${shellWord(runner.agent)}`;
    session.warn(
      `The hub was not told: ${hubError} If it still keeps work for this runner, run \`${command}\`.`,
      'yellow',
    );
  }
  if (json) session.printJson({ ...viewOf(runner), hub_told: !hubError });
  else session.print(`Removed the runner of ${runner.agent}.`);
}
