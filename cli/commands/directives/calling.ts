import { type Command, InvalidArgumentError, Option } from 'commander';
import type { CallOptions } from '../../../client/call.ts';
import { HubDown, HubRefusal } from '../../../client/errors.ts';
import type { OutputOf } from '../../../functions/registry.ts';
import { BACKLOG, HUMAN, PRIORITIES, type Priority } from '../../../shared/features/directives/directive.ts';
import { collect } from '../../command-set.ts';
import { Failure, Reworded, USAGE_EXIT_CODE } from '../../failure.ts';
import type { Session } from '../../session.ts';
import { agentVariable } from '../../settings.ts';

export const INCOMPLETE = 3;

export interface CommonFlags {
  agent?: string;
  json?: boolean;
  idempotencyKey?: string;
  private?: boolean;
  shared?: boolean;
}

export const withPrivacyFlags = (command: Command): Command =>
  command
    .option('--private', "Show it only to the sender's and the assignee's people, and their agents")
    .addOption(new Option('--shared', 'Show it to the whole team').conflicts('private'));

export const privacyIn = (flags: CommonFlags): { private?: boolean } => ({
  private: flags.shared ? false : flags.private,
});

export interface Acting {
  options: CallOptions;
  /** A name that only the hub can resolve, and that therefore travels in the request itself. */
  agent?: string;
}

export function acting(session: Session, team: string, named?: string, idempotencyKey?: string): Acting {
  if (named === '') throw new Failure('The name of the acting agent is empty.');
  const name = named ?? agentVariable(session.env);
  const isAlias = (candidate: string | undefined): boolean => candidate === HUMAN || candidate === BACKLOG;
  const member = [name, agentVariable(session.env)].find((candidate) => !isAlias(candidate));
  return { options: { team, agent: member, idempotencyKey }, agent: isAlias(name) ? name : undefined };
}

/** As in coord-engine, naming an agent with `--agent` is no sign that it is alive. */
export function actingOn(
  session: Session,
  team: string,
  slug: string,
  flags: CommonFlags,
): [input: { slug: string; agent?: string; renew_presence?: boolean }, options: CallOptions] {
  const { agent, options } = acting(session, team, flags.agent, flags.idempotencyKey);
  const isNamedByFlag = flags.agent !== undefined && flags.agent !== agentVariable(session.env);
  return [{ slug, agent, renew_presence: isNamedByFlag ? false : undefined }, options];
}

export const humanVariable = ({ env }: Session): string | undefined => env.FULCRA_COORD_HUMAN || undefined;

/** coord-engine falls back on its default, in silence, for a variable that is not a positive number. */
export function numberVariable({ env }: Session, name: string): number | undefined {
  const value = Number(env[name]);
  return Number.isFinite(value) && value > 0 ? value : undefined;
}

export function priorityFlag(text: string | undefined, prefix: string): Priority | undefined {
  const priority = PRIORITIES.find((candidate) => candidate === text);
  if (text !== undefined && !priority) throw new Failure(`${prefix} failed: invalid priority '${text}'`);
  return priority;
}

/** Whether the hub failed, as opposed to refusing. */
export const isOutage = (error: unknown): error is Failure =>
  error instanceof HubDown || (error instanceof HubRefusal && (error.status >= 500 || error.status === 429));

/** coord-engine always requires the flag that names a member, so its scripts expect a usage error without it. */
export function asUsageError(error: unknown): never {
  const isUnnamed = error instanceof HubRefusal && ['no acting agent', 'no principal'].includes(error.error);
  throw isUnnamed ? new Failure(error.message, USAGE_EXIT_CODE) : error;
}

export interface Wording {
  /** Starts the message, as in `remind failed: …`. */
  prefix: string;
  outageExitCode?: number;
  /** coord-engine's own words for a refusal, where scripts know them. */
  instead?(refusal: HubRefusal): string | undefined;
}

export async function worded<T>(
  pending: Promise<T>,
  { prefix, outageExitCode, instead }: Wording,
): Promise<T> {
  try {
    return await pending;
  } catch (error) {
    if (isOutage(error)) throw new Failure(`${prefix} failed: ${error.message}`, outageExitCode);
    if (!(error instanceof HubRefusal)) throw error;
    const known = instead?.(error);
    if (known) throw new Reworded(known, error);
    const isSelfEvident = error.error === 'bad request' || error.error === 'illegal transition';
    throw new Failure(`${prefix} failed: ${isSelfEvident ? error.hint : error.message}`);
  }
}

export function unparseable(prefix: string, label: string, text: string | undefined): Wording['instead'] {
  return ({ error, hint }) =>
    error === 'bad time' && hint.startsWith(`${JSON.stringify(text)} is not a time`)
      ? `${prefix} failed: cannot parse ${label} '${text}' (ISO or 5d/36h/10m)`
      : undefined;
}

/** What follows the first line when a time was set. */
export function timingLines(set: OutputOf<'directive.update'>): string[] {
  const { is_due, not_before, not_before_local, time_zone, schedule } = set;
  return [
    ...(is_due ? ['that time is already past, so it is due now'] : []),
    ...(time_zone === 'UTC' ? [] : [`${not_before_local} in ${time_zone} is ${not_before}`]),
    ...(schedule ? [`repeats: ${schedule} (${time_zone})`] : []),
  ];
}

/** What follows the first line when a deadline or an order was given. */
export function termLines(
  set: OutputOf<'directive.update'>,
  given: { due?: string; after?: string[] },
): string[] {
  const { due_local, time_zone, waits_for } = set;
  return [
    ...(given.due ? [`due ${due_local} (${time_zone})`] : []),
    ...(given.after
      ? [waits_for.length > 0 ? `waits for ${waits_for.join(', ')}` : 'it waits for nothing']
      : []),
  ];
}

/** A script that gives one of coord-engine's forms of time gets its one line. Anyone else sees what was understood. */
export const showsTime = (session: Session, typed: string | undefined): boolean =>
  typed !== undefined && (!!session.terminal.stdout.isTTY || !/^(\d{4}-\S*|\d+[dhm])$/.test(typed));

/** A slug usually comes from a shell variable, which another terminal does not have. */
function collectSlug(slug: string, earlier?: string[]): string[] {
  if (slug === '')
    throw new InvalidArgumentError('Give the slug that `tell` printed. Is a shell variable unset?');
  return collect(slug, earlier);
}

/** For a flag that may be repeated. */
export const AFTER_FLAG = [
  '--after <slug>',
  'Hide it until that directive is done. May be repeated',
  collectSlug,
] as const;
export const OPTION_FLAG = ['--option <text>', 'An answer to offer. Up to three', collect] as const;
export const FORCE_FLAG = ['--force', 'Take it from its holder, who is told'] as const;
