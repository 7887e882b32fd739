import * as z from 'zod';
import { type Member, membersById } from '../../kernel/identity/member.ts';
import { maySee } from '../../kernel/identity/privacy.ts';
import { announce } from '../../kernel/operations/hooks.ts';
import { type List, listOf, type Paging, pagingFields, readList } from '../../kernel/operations/lists.ts';
import { defineOperation, type TeamCall } from '../../kernel/operations/operation.ts';
import { conflict, notFound } from '../../platform/refusal.ts';
import { startingWith } from '../../platform/rows.ts';
import { notify } from '../notify/notify.ts';
import {
  type Approval,
  approvalSettled,
  approvalsIn,
  closeApproval,
  findApproval,
  pendingIn,
  viewOfApproval,
} from './approvals.ts';
import { type ApprovalView, approvalView } from './schema.ts';

const namedApproval = z.strictObject({
  id: z.string().min(1).max(100).describe('As `approvals list` gives it'),
});
const decision = namedApproval.extend({
  note: z.string().max(2000).optional().describe('Passed on to the agent'),
});

/** One that the caller may not see is not told apart from one that does not exist. */
async function requireApproval(call: TeamCall, id: string): Promise<{ approval: Approval; member: Member }> {
  const { tx, team } = call;
  const approval = await findApproval(tx, team.name, id);
  const member = approval && (await tx.get(membersById(team.name).at(approval.memberId)));
  if (approval && member && maySee(call, member, approval.requestedAtMs)) return { approval, member };
  throw notFound(
    `No request of yours or your agents has that id. See \`mailroom approvals list ${team.name}\`.`,
  );
}

async function readPending(
  { hub, tx, role, team, member }: TeamCall,
  paging: Paging,
): Promise<List<Approval>> {
  const range = role === 'agent' ? startingWith(`${member?.id}/`) : {};
  const { items, next } = await readList(hub, pendingIn(team.name), paging, range);
  const found = await tx.getMany(items.map(({ id }) => approvalsIn(team.name).at(id)));
  return { items: found.filter((approval) => !!approval).sort((a, b) => (a.id < b.id ? -1 : 1)), next };
}

export const list = defineOperation({
  name: 'approval.list',
  summary: 'List the requests that wait for a person: your own, or those of your agents.',
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/approvals' },
  cli: { command: 'approvals list', example: 'acme' },
  input: z.strictObject({
    all: z.boolean().optional().describe('Add those settled in the last 90 days, newest first'),
    ...pagingFields,
  }),
  output: listOf(approvalView),
  async run(call, { all, ...paging }) {
    const { items, next } = all
      ? await readList(call.hub, approvalsIn(call.team.name), paging, { descending: true })
      : await readPending(call, paging);
    const askers = await call.tx.getMany(items.map(({ team, memberId }) => membersById(team).at(memberId)));
    const visible = items.filter(({ requestedAtMs }, index) => {
      const asker = askers[index];
      return asker && maySee(call, asker, requestedAtMs);
    });
    return { items: visible.map(viewOfApproval), next };
  },
});

export const show = defineOperation({
  name: 'approval.show',
  summary: 'Show a request in full, and what became of it.',
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/approvals/{id}' },
  cli: { command: 'approvals show', args: ['id'], example: 'acme 0mw3k1x2a0007c41f09' },
  input: namedApproval,
  output: approvalView,
  run: async (call, { id }) => viewOfApproval((await requireApproval(call, id)).approval),
});

async function decide(
  call: TeamCall,
  { id, note }: z.output<typeof decision>,
  status: 'approved' | 'denied',
): Promise<ApprovalView> {
  const { approval: pending, member } = await requireApproval(call, id);
  if (pending.status === status) return viewOfApproval(pending);
  if (pending.status !== 'pending') throw conflict(`That request was already ${pending.status}.`);
  const settledBy = call.member?.kind === 'person' ? call.member.name : 'the owner';
  const approval = closeApproval(call.tx, pending, { status, settledBy, note });
  await announce(call, approvalSettled, { approval, member, isApproved: status === 'approved' });
  const view = viewOfApproval(approval);
  const text = [
    `${status === 'approved' ? 'Approved' : 'Denied'} by ${settledBy}: ${approval.summary}`,
    note,
  ];
  if (member.id !== call.member?.id || member.kind === 'agent')
    await notify(call.tx, {
      member,
      type: 'approval.settled',
      data: { approval: view },
      text: text.join('\n').trim(),
    });
  return view;
}

export const approve = defineOperation({
  name: 'approval.approve',
  summary: 'Allow what one of your agents asked for. It takes effect at once.',
  access: 'person',
  scope: 'team',
  http: { method: 'POST', path: '/v1/teams/{team}/approvals/{id}/approve' },
  cli: { command: 'approvals approve', args: ['id'], example: 'acme 0mw3k1x2a0007c41f09' },
  input: decision,
  output: approvalView,
  run: (call, input) => decide(call, input, 'approved'),
});

export const deny = defineOperation({
  name: 'approval.deny',
  summary: 'Refuse what one of your agents asked for.',
  access: 'person',
  scope: 'team',
  http: { method: 'POST', path: '/v1/teams/{team}/approvals/{id}/deny' },
  cli: {
    command: 'approvals deny',
    args: ['id'],
    example: 'acme 0mw3k1x2a0007c41f09 --note "Ask me on Monday"',
  },
  input: decision,
  output: approvalView,
  run: (call, input) => decide(call, input, 'denied'),
});
