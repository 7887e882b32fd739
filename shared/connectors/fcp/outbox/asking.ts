// The approval of a held message. It quotes the message only while the team keeps mail as long as approvals.

import {
  type Approval,
  approvalsIn,
  KEEP_SETTLED_MS,
  requestApproval,
} from '../../../features/approvals/approvals.ts';
import { rewordApproval, type Wording } from '../../../features/approvals/rewording.ts';
import type { Letter } from '../../../features/mail/letter.ts';
import { mayQuote, retentionOf, retentionSet } from '../../../features/mail/retention/policy.ts';
import { type Subscriber, subscribe } from '../../../kernel/events/events.ts';
import { listMembers, type Member } from '../../../kernel/identity/member.ts';
import { teamKey } from '../../../kernel/identity/team.ts';
import { loadText } from '../../../kernel/jobs/stored-text.ts';
import type { Transaction } from '../../../kernel/transactions/transaction.ts';
import { readValue } from '../../../platform/rows.ts';
import { firstPart } from '../../../platform/text.ts';

export const APPROVAL_KIND = 'message.send';
const SUMMARY_LENGTH = 280;
const DETAILS_LENGTH = 4000;
const APPROVALS_PER_RUN = 50;
/** What follows the message's kind in a summary: its files, and its text as a JSON string. */
const FILES_AND_QUOTE = /^(, with \d+ file\(s\))?: "(?:[^"\\]|\\.)*"/s;

const cut = (text: string, length: number): string =>
  text.length > length ? `${firstPart(text, length)}… (${text.length} characters in all)` : text;

const openingOf = ({ to, kind }: Wording['details']): string => `Send ${to} this ${kind}`;

const pointerTo = (team: string, details: Wording['details']): string =>
  `Read it with \`mailroom message show ${team} ${details.message_id}\`.`;

const isQuoting = ({ kind, team, details }: Approval): boolean =>
  kind === APPROVAL_KIND && details.body !== pointerTo(team, details);

function withoutQuote(team: string, { summary, details }: Wording): Wording {
  const body = pointerTo(team, details);
  const opening = openingOf(details);
  const rest = summary.slice(opening.length).replace(FILES_AND_QUOTE, '$1');
  return { summary: `${opening}${rest} ${body}`, details: { ...details, body } };
}

export async function askPerson(
  tx: Transaction,
  member: Member,
  letter: Letter,
  reason: string,
): Promise<string> {
  const { id, kind, toName: to, topic, source } = letter;
  const body = await loadText(tx.hub, letter.body);
  const attachments = letter.attachments?.map(({ name }) => name) ?? [];
  const details = { source, message_id: id, to, kind, topic, body: cut(body, DETAILS_LENGTH), attachments };
  // The summary goes to ntfy and Slack, which are no place for someone's health.
  const quote = letter.health ? '' : `: ${JSON.stringify(cut(body, SUMMARY_LENGTH))}`;
  const files = attachments.length > 0 ? `, with ${attachments.length} file(s)` : '';
  const quoting = { summary: `${openingOf(details)}${files}${quote}. ${reason}`, details };
  const isQuoted = await mayQuote(tx.hub, member.team, KEEP_SETTLED_MS);
  const wording = isQuoted ? quoting : withoutQuote(member.team, quoting);
  return (await requestApproval(tx, { member, kind: APPROVAL_KIND, ...wording })).id;
}

export const quoteRemoval: Subscriber = subscribe(retentionSet, 'held-messages', async (job) => {
  const { hub, cursor } = job;
  const { team } = job.params;
  const retentionMs = retentionOf(await readValue(hub.store, teamKey(team)));
  if (retentionMs === undefined || retentionMs >= KEEP_SETTLED_MS) return;
  const page = await hub.store.query(approvalsIn(team), { after: cursor, limit: APPROVALS_PER_RUN });
  const personIds = (await listMembers(hub, team)).flatMap(({ id, kind }) => (kind === 'person' ? id : []));
  for (const { sort } of page.rows.filter(({ value }) => isQuoting(value)))
    await job.step(async (tx) => {
      const approval = await tx.get(approvalsIn(team).at(sort));
      if (approval && isQuoting(approval))
        await rewordApproval(tx, approval, withoutQuote(team, approval), personIds);
    });
  const { next } = page;
  if (next) await job.finish((tx) => job.continueAfter(tx, next));
});
