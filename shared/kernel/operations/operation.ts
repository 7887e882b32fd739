import type * as z from 'zod';
import type { Hub } from '../../platform/hub.ts';
import type { Refusal } from '../../platform/refusal.ts';
import type { Member } from '../identity/member.ts';
import type { Team } from '../identity/team.ts';
import type { Transaction } from '../transactions/transaction.ts';

/** Each may do what the ones before it may. */
export const ROLES = ['anyone', 'agent', 'person', 'owner'] as const;
export type Role = (typeof ROLES)[number];

/** What an operation needs to know: nothing, a team, or also the member who is acting. */
export type Scope = 'hub' | 'team' | 'member';

export interface Reaction {
  readonly hook: string;
  react(call: Call, event: never): unknown;
}

export interface Call {
  readonly hub: Hub;
  /** Committed when the operation returns, and dropped if it throws. A conflict runs the operation again. */
  readonly tx: Transaction;
  /** Of the key. The owner stays `owner` while acting as a member. */
  readonly role: Role;
  /** The team and the acting member may be 3 s old: read them through `tx` to change them. */
  readonly team?: Team;
  readonly member?: Member;
  readonly keyMaker?: Member;
  readonly reactions: readonly Reaction[];
}

export interface TeamCall extends Call {
  readonly team: Team;
}

export interface MemberCall extends TeamCall {
  readonly member: Member;
}

type CallIn<S extends Scope> = { hub: Call; team: TeamCall; member: MemberCall }[S];

export interface HttpBinding<Output = unknown> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** `{team}` is the team. Any other `{name}` is an input field, and `{name+}` may hold slashes. */
  path: string;
  /** Default: 200. */
  status?: number;
  statusOf?(output: Output): number;
  /** The input field that takes the raw body. The other fields then come from the query. */
  bytesField?: string;
  /** Input field to request header. */
  headerFields?: Record<string, string>;
  /** Default: 1 MiB. */
  maxBodyBytes?: number;
  /** For a route that needs no key: throws unless the path entitles its caller to send a large body. */
  admit?(hub: Hub, path: Record<string, string>): Promise<void>;
  /** For a route that takes its only proof in the body: a page of another origin may call it. */
  isForAnyOrigin?: boolean;
  /** Replaces the usual 413. */
  tooLarge?(hub: Hub): Refusal;
  /** For an answer that is not the output as JSON. */
  respond?(output: Output): Response;
}

/** Makes a command. It takes `<team>` unless the scope is the hub; fields not in `args` become flags. */
export interface CliBinding {
  /** Such as `agent add`. */
  command: string;
  args?: readonly string[];
  /** What follows the command, for `--help`. */
  example: string;
}

export interface Operation<
  Name extends string = string,
  S extends Scope = Scope,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> {
  readonly name: Name;
  /** One sentence, shown in `--help`, OpenAPI and MCP. */
  readonly summary: string;
  /** The least role that may call it. */
  readonly access: Role;
  readonly scope: S;
  readonly http: HttpBinding<z.output<Output>>;
  readonly cli?: CliBinding;
  /** A program calls it by itself, so it is no sign that the member is at work. */
  readonly isPolled?: boolean;
  readonly input: Input;
  readonly output: Output;
  /** Calls that name the same lane share commits. See `transact`. */
  lane?(who: Pick<CallIn<S>, 'team' | 'member'>, input: z.output<Input>): string;
  /** Replace the usual 400 and 403, where a protocol fixes their phrases. */
  refuseInput?(issue: z.core.$ZodIssue): Refusal | undefined;
  refuseRole?(): Refusal;
  run(call: CallIn<S>, input: z.output<Input>): Promise<z.output<Output>>;
}

export function defineOperation<
  Name extends string,
  S extends Scope,
  Input extends z.ZodObject,
  Output extends z.ZodType,
>(operation: Operation<Name, S, Input, Output>): Operation<Name, S, Input, Output> {
  return operation;
}

export function mayCall(role: Role, { access }: Pick<Operation, 'access'>): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(access);
}

/** A route that reads `Idempotency-Key` as a field of its own recognises repeats itself. */
export const takesIdempotencyKey = ({ http }: Operation): boolean =>
  http.method !== 'GET' && !Object.values(http.headerFields ?? {}).includes('Idempotency-Key');
