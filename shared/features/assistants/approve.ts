import { hasKeyOfFormerPerson } from '../../kernel/identity/privacy.ts';
import { requireOwnMember } from '../../kernel/operations/acting.ts';
import type { TeamCall } from '../../kernel/operations/operation.ts';
import { conflict, forbidden } from '../../platform/refusal.ts';
import { sha256Hex } from '../../platform/secrets.ts';
import { type Connection, connectionKey } from './connection.ts';
import { type CodeBinding, issueToken, TOKENS } from './tokens.ts';

export interface Approval extends Pick<Connection, 'clientId' | 'name' | 'resource' | 'approverKeyHash'> {
  agent: string;
  binding: CodeBinding;
}

/** Lets an assistant act as one of the caller's agents. Returns the code that it exchanges for tokens. */
export async function approveAssistant(
  call: TeamCall,
  { agent: name, binding, ...details }: Approval,
): Promise<string> {
  const { hub, tx } = call;
  const agent = await requireOwnMember(call, name);
  if (agent.kind !== 'agent') throw forbidden('An assistant acts as an agent, and never as a person.');
  // Tokens read what the agent's key reads, and that key still opens what was its former person's.
  if (hasKeyOfFormerPerson(agent))
    throw conflict(`${agent.name} was handed over. Replace its key first, on its page under Members.`);
  const ref = { team: agent.team, memberId: agent.id, id: hub.random.hex(6) };
  const code = issueToken(tx, 'code', ref, binding);
  const connection: Connection = {
    ...ref,
    ...details,
    host: new URL(binding.redirectUri).host,
    agentKeyHash: agent.keyHash,
    assignedAtMs: agent.assignedAtMs,
    approvedAtMs: tx.nowMs,
    unusedHash: sha256Hex(code),
  };
  tx.put(connectionKey(ref), connection, { expiresAtMs: tx.nowMs + TOKENS.code.lifeMs });
  return code;
}
