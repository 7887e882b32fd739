import { createHmac } from 'node:crypto';
import * as z from 'zod';
import { keyHolderKey } from '../../kernel/identity/keys.ts';
import { mayHoldKey } from '../../kernel/identity/privacy.ts';
import { requireOwnMember } from '../../kernel/operations/acting.ts';
import { defineOperation } from '../../kernel/operations/operation.ts';
import { badRequest, conflict } from '../../platform/refusal.ts';
import { sha256Hex } from '../../platform/secrets.ts';

/** Only a hash of the member's own key is stored, so the hub cannot hand that one to a program. */
export const secondKey = defineOperation({
  name: 'member.second-key',
  summary: 'Get a key with the rights of one of your agents, for a program that you start as that agent.',
  access: 'person',
  scope: 'team',
  http: { method: 'POST', path: '/v1/teams/{team}/agents/{name}/second-key' },
  input: z.strictObject({ name: z.string() }),
  output: z.object({
    name: z.string(),
    key: z.string().describe("The same each time. It ends with the agent's own key, or with yours"),
  }),
  async run(call, input) {
    const { hub, tx, team } = call;
    const agent = await requireOwnMember(call, input.name);
    const { id, name, kind, keyHash } = agent;
    // A person can sign in and approve assistants, and those would outlive the key that made this one.
    if (kind === 'person')
      throw badRequest(`${name} is a person. Name an agent, or log in with ${name}'s own key.`);
    const person = call.role === 'person' ? call.member : undefined;
    if (person && !mayHoldKey(person, agent, team))
      throw conflict(
        `The key of ${name} is from its time with another person. Replace it first: \`mailroom agent rotate ${team.name} ${name}\`.`,
      );
    const ownerKey = await hub.secrets.ownerKey();
    const makerKeyHash = person?.keyHash ?? sha256Hex(ownerKey);
    const subject = `second key of ${id} ${keyHash} by ${makerKeyHash}`;
    const key = `fcpa_${createHmac('sha256', ownerKey).update(subject).digest('hex')}`;
    const rowKey = keyHolderKey(sha256Hex(key));
    if (!(await tx.get(rowKey)))
      tx.put(rowKey, { team: team.name, memberId: id, secondTo: { keyHash, makerKeyHash } });
    return { name, key };
  },
});
