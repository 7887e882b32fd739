// One item of Needs you, with all that settles it on the spot.

import type { Child, FC } from 'hono/jsx';
import { EVERYONE } from '../../../features/directives/directive.ts';
import { respond, snooze, unack } from '../../../features/directives/operations/reply.ts';
import { MODES } from '../../../features/directives/threads.ts';
import { send } from '../../../features/mail/sending/operations.ts';
import type { NeedView } from '../../../features/needs/operations.ts';
import { findOperation } from '../../../kernel/operations/registry.ts';
import type { PageRequest } from '../page-request.ts';
import { assigneeText, urgencyOf } from './directive-row.tsx';
import { excerpt, Row, timed } from './display.tsx';
import { Action, Input } from './forms.tsx';
import { markdown } from './markdown.tsx';
import { explained, nameInWords } from './words.tsx';

/** By operation. */
const BUTTONS: Record<string, { done: string; look?: 'primary'; confirm?: string }> = {
  'approval.approve': { done: 'Approved.', look: 'primary' },
  'approval.deny': { done: 'Denied.' },
  'directive.ack': { done: 'Acknowledged.' },
  'directive.respond': { done: 'Answered.', look: 'primary' },
  'directive.release': { done: 'It is in the backlog.' },
  'directive.cancel': { done: 'Cancelled.', confirm: 'Cancel this directive?' },
  'mail.mark-read': { done: 'Marked as read.' },
  'workspace.archive': { done: 'Archived.' },
  'check.dismiss': { done: 'Dismissed for a week.' },
  'notify.retry': { done: 'Trying again.' },
  'notify.dismiss': { done: 'Dismissed.' },
  'job.retry': { done: 'Trying again.' },
  'job.drop': { done: 'Dropped.', confirm: 'Give up on this job for good?' },
};

interface Props {
  request: PageRequest;
  need: NeedView;
  /** Whose list it is: the user, or for the owner the team's first person. */
  person: string | undefined;
}

const isDirective = ({ details }: NeedView): boolean => 'assignee' in details;
const isBlocked = ({ details }: NeedView): boolean => details.status === 'blocked';
export const isOwnBroadcast = ({ kind, from, details }: NeedView, person: string | undefined): boolean =>
  kind === 'directive' && details.assignee === EVERYONE && from === person;
const isOwedReply = ({ kind, actions }: NeedView): boolean => kind === 'mail' && actions.length === 0;

/** With the version that is shown, so that a late response settles nothing else. */
const responding = ({ id, details }: NeedView, person: string | undefined) => ({
  slug: id,
  if_version: details.version ?? undefined,
  _as: person,
});

function linkOf(request: PageRequest, need: NeedView): string | undefined {
  const { kind, id, details } = need;
  if (kind === 'answer' || isDirective(need))
    return request.link('directive', { slug: `${details.slug ?? id}` });
  if (kind === 'approval') return request.link('approval', { id });
  if (kind === 'mail') return request.link('thread', { id });
  if (kind === 'inbox') return request.link('file', { path: `${details.path}` });
  if (kind === 'contact')
    return request.link('check', { name: `${details.check}`, agent: `${details.agent}` });
  if (kind === 'problem' && `${details.key}`.startsWith('source')) return request.link('sources');
  return undefined;
}

function titleOf({ kind, title }: NeedView): Child {
  if (kind === 'mail') return title.charAt(0).toUpperCase() + title.slice(1);
  if (kind === 'job') return nameInWords(title);
  if (kind === 'problem') return explained(title);
  return kind === 'approval' ? title : excerpt(title);
}

function factsOf(need: NeedView, person: string | undefined): Child[] {
  const { kind, from, since, details } = need;
  if (kind === 'mail') return [timed('', since)];
  if (kind === 'approval') return [`${from} asks`, timed('', since)];
  if (kind === 'answer') return [[details.type, from && ` by ${from}`], timed('', since)];
  if (kind === 'dropped')
    return [
      timed(details.mode === MODES.neverStarted ? 'never started, and promised by' : 'silent since', since),
    ];
  if (!isDirective(need))
    return [from, kind === 'contact' && `contact of ${details.agent}`, timed('since', since)];
  const assignee = details.assignee === person ? 'you' : assigneeText(`${details.assignee}`);
  const asker = assignee === 'you' ? (from ?? 'the owner') : assignee;
  const who = isBlocked(need) ? `${asker} asks` : `${from ?? 'the owner'} to ${assignee}`;
  return [who, details.due ? timed('deadline', `${details.due}`) : timed('', since)];
}

async function detailOf(request: PageRequest, { kind, body, details }: NeedView): Promise<Child> {
  if (kind === 'delivery' || kind === 'job') return explained(body);
  // The check wrote its reasons for the agent.
  if (kind === 'contact') return body.replace('Waiting on you', `Waiting on ${details.agent}`);
  const text = String(details.question ?? details.unlock ?? body);
  return text && markdown(request, text);
}

const ListedActions: FC<Props> = ({ request, need, person }) => (
  <>
    {need.actions.map(({ label, operation: name, input }) => {
      const operation = findOperation(request.registry, name);
      const actsAsPerson = /^(directive|mail)\./.test(name);
      // The owner settles these in the name of the team's first person, and cannot without one.
      if (!operation || (actsAsPerson && !person)) return null;
      const given = { ...(input as Record<string, string>), _as: actsAsPerson ? person : undefined };
      const undo =
        name === 'directive.ack' && isDirective(need)
          ? { operation: unack, given: { slug: need.id, _as: person } }
          : undefined;
      const button = BUTTONS[name] ?? { done: 'Done.' };
      return (
        <Action request={request} operation={operation} given={given} label={label} undo={undo} {...button} />
      );
    })}
  </>
);

/** A line to answer in, which is folded away where most people will press a button. */
const Answer: FC<Props> = ({ request, need, person }) => {
  const { id, details, actions } = need;
  const as = request.isOwner ? `, as ${person}` : '';
  const form = { request, done: 'Answered.', label: 'Send' };
  if (isOwedReply(need)) {
    const given = { to_agent_id: `${details.from_id}`, kind: 'reply', re: id, _as: person };
    return (
      <Action {...form} operation={send} given={given} look="primary">
        <Input label={`Your reply${as}`} name="body" isRequired />
      </Action>
    );
  }
  const answer = (
    <Action {...form} operation={respond} given={responding(need, person)} draftName={id} look="primary">
      <Input label={`Your answer${as}`} name="outcome" isRequired />
    </Action>
  );
  if (isBlocked(need) && !actions.some(({ operation }) => operation === respond.name)) return answer;
  return (
    <details>
      <summary>Answer in words</summary>
      {answer}
    </details>
  );
};

export async function needRow(props: Props): Promise<Child> {
  const { request, need, person } = props;
  const { kind, id, details, actions } = need;
  const isTheirs =
    !!person &&
    (details.assignee === person || details.assignee === EVERYONE) &&
    !isOwnBroadcast(need, person);
  const asks = isBlocked(need) || actions.some(({ operation }) => operation === respond.name);
  const form = { request, given: { slug: id, _as: person } };
  return (
    <Row
      title={titleOf(need)}
      href={linkOf(request, need)}
      badges={[urgencyOf(details.priority), details.is_private === true && 'private']}
      detail={await detailOf(request, need)}
      meta={factsOf(need, person)}
      below={person && (isTheirs || kind === 'blocked' || isOwedReply(need)) && <Answer {...props} />}
    >
      {isTheirs && !asks && details.assignee === person && (
        <Action
          {...form}
          operation={respond}
          given={{ ...responding(need, person), outcome: 'Done' }}
          label="Done"
          done="Done."
          look="primary"
        />
      )}
      <ListedActions {...props} />
      {isTheirs && (
        <Action
          {...form}
          operation={snooze}
          given={{ ...form.given, until: '1d' }}
          label="Snooze"
          done="Snoozed for a day."
          undo={{ operation: unack, given: form.given }}
        />
      )}
    </Row>
  );
}
