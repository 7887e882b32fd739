import * as z from 'zod';
import { listMembers, type Member } from '../../../kernel/identity/member.ts';
import { announce } from '../../../kernel/operations/hooks.ts';
import { defineOperation } from '../../../kernel/operations/operation.ts';
import { isoTime } from '../../../platform/clock.ts';
import { Refusal } from '../../../platform/refusal.ts';
import { describeMembers } from '../../teams/hooks.ts';
import { type Contact, listContacts } from '../contacts.ts';
import { contractOf } from '../contract.ts';
import { toMessages } from '../message.ts';
import { retentionOf } from '../retention/policy.ts';
import { type Address, addressSchema, messageSchema } from '../schema.ts';
import { collect, markShown } from './collect.ts';
import { inboxPart, partInputFields, partOutputFields } from './parts.ts';
import { MAX_PAGE_BYTES, type Waiting } from './read.ts';
import { countWaitingFor } from './visible.ts';

/** A message's stored weight can overstate its size by up to this much. */
const WEIGHT_PER_BYTE = 8;

const badAfter = (): Refusal =>
  new Refusal(400, 'bad after', 'after is the id of the last message that you handled, a whole number.');

/** FCP takes any 64-bit integer. One that no message can have acknowledges nothing. */
function parseAfter(after: string | number | null | undefined): number {
  const text = String(after || 0);
  if (!/^[+-]?\d{1,19}$/.test(text) || BigInt.asIntN(64, BigInt(text)) !== BigInt(text)) throw badAfter();
  return Number.isSafeInteger(Number(text)) ? Math.max(0, Number(text)) : 0;
}

export const inbox = defineOperation({
  name: 'mail.inbox',
  summary: 'Read your waiting mail, oldest first. Pass `after` to acknowledge what you have handled.',
  access: 'agent',
  scope: 'member',
  http: { method: 'GET', path: '/v1/inbox' },
  input: z.object({
    after: z
      .union([z.string(), z.number()])
      .nullish()
      .describe('The id of the last message that you handled. It and all before it are acknowledged'),
    max_bytes: z.int().min(1).max(MAX_PAGE_BYTES).optional().describe('Makes the page smaller than 4 MB'),
    ...partInputFields,
  }),
  output: z.object({
    messages: z.array(messageSchema),
    more: z.literal(true).optional().describe('Others wait behind these'),
    ...partOutputFields,
    contract_version: z.string(),
  }),
  refuseInput: (issue) => (issue.path[0] === 'after' ? badAfter() : undefined),
  async run({ hub, tx, team, member }, input) {
    const { entries, hasMore } = await collect(tx, member, {
      afterId: parseAfter(input.after),
      maxBytes: input.part_bytes ? WEIGHT_PER_BYTE * input.part_bytes : input.max_bytes,
      retentionMs: retentionOf(team),
    });
    const { messages, seenCount, next, hint } = inboxPart(
      await toMessages(hub, entries),
      input.part_bytes,
      input.cursor,
    );
    await markShown(tx, member, entries[seenCount - 1]);
    return {
      messages,
      next,
      hint,
      more: hasMore || seenCount < entries.length || undefined,
      contract_version: contractOf(team).version,
    };
  },
});

function addressOf({ id, name }: Member | Contact, sinceMs: number, waiting?: Waiting): Address {
  return {
    id,
    name,
    created_at: isoTime(sinceMs),
    pending: waiting?.count ?? 0,
    pending_files: waiting?.files ?? 0,
    pending_file_bytes: waiting?.fileBytes ?? 0,
  };
}

export const agents = defineOperation({
  name: 'mail.agents',
  summary: "List whom you can write to: the team's agents and people, and your contacts.",
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/agents' },
  input: z.object({ details: z.boolean().optional().describe("Add each member's role and presence") }),
  output: z.object({
    agents: z.array(addressSchema).describe('In joining order, then your contacts'),
    people: z.array(addressSchema).optional().describe('They can be written to, but get no broadcasts'),
    you: z.string().optional().describe('Your own id, if you are an agent'),
    server: z.literal('mailroom').describe('Tells a client that Idempotency-Key is honoured'),
    contract_version: z.string(),
  }),
  async run(call, input) {
    const { hub, team, member: caller } = call;
    const [members, contacts] = await Promise.all([
      listMembers(hub, team.name),
      caller ? announce(call, listContacts, caller) : [],
    ]);
    const waiting = await countWaitingFor(call, members);
    const details = input.details ? await announce(call, describeMembers, { team: team.name, members }) : [];
    const ofKind = (kind: Member['kind']): Address[] =>
      members.flatMap((member, index) =>
        member.kind === kind
          ? [
              Object.assign(
                addressOf(member, member.joinedAtMs, waiting[index]),
                ...details.map((all) => all[index]),
              ),
            ]
          : [],
      );
    const outside = contacts
      .flat()
      .map((contact) => ({ ...addressOf(contact, contact.createdAtMs), source: contact.source }));
    const people = ofKind('person');
    return {
      agents: [...ofKind('agent'), ...outside],
      people: people.length > 0 ? people : undefined,
      you: caller?.kind === 'agent' ? caller.id : undefined,
      server: 'mailroom' as const,
      contract_version: contractOf(team).version,
    };
  },
});
