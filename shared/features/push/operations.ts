import * as z from 'zod';
import { noActingMember } from '../../kernel/operations/acting.ts';
import { defineOperation } from '../../kernel/operations/operation.ts';
import { forbidden } from '../../platform/refusal.ts';
import { issueTicket } from './ticket.ts';

export const pushAddress = defineOperation({
  name: 'push.address',
  summary: 'Get the address of a WebSocket that says when to look for something new.',
  access: 'agent',
  scope: 'team',
  http: { method: 'GET', path: '/v1/teams/{team}/push' },
  input: z.strictObject({
    of: z
      .enum(['member', 'runner', 'team'])
      .default('member')
      .describe(
        "Hear of what arrives for the acting member, only of what is queued for its runner, or, with a person's key, of every change",
      ),
  }),
  output: z.object({
    url: z.string().describe('Opens a socket for one minute'),
    path: z
      .string()
      .optional()
      .describe('If the hub serves the socket itself: what to add to any other address of the hub'),
  }),
  async run({ hub, role, team, member }, { of }) {
    if (of !== 'team' && !member) throw noActingMember();
    if (of === 'team' && role === 'agent') throw forbidden('Only a person can follow a whole team.');
    const audience = { team: team.name, memberId: of === 'team' ? undefined : member?.id };
    const listener = { audience, holderId: member?.id, isRunner: of === 'runner' };
    const ticket = await issueTicket(hub, listener, member?.keyHash);
    const url = `${hub.push.url}?${new URLSearchParams({ ticket })}`;
    const ownUrl = hub.publicUrl.replace(/^http/, 'ws');
    return { url, path: url.startsWith(`${ownUrl}/`) ? url.slice(ownUrl.length) : undefined };
  },
});
