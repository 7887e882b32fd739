import { inline } from '../../features/checks/rules/report-text.ts';
import type { Digest } from '../../features/directives/digest.ts';
import { isBroadcast } from '../../features/directives/directive.ts';
import type { DirectiveView } from '../../features/directives/schema.ts';
import { isSoon } from '../../features/directives/text.ts';
import type { Action } from '../../features/needs/needs.ts';
import { type Card, firstLines, pageOf, type Reader, timeInWords, withTimesInWords } from './card.ts';

interface Data {
  /** Whom it concerns: the reader, or one of their agents. */
  agent?: string;
  /** Only its outline, once it is deleted. */
  directive: Pick<DirectiveView, 'slug' | 'title' | 'priority' | 'owner' | 'assignee' | 'summary'> &
    Partial<DirectiveView>;
  response?: { id?: string; agent: string | null; outcome: string; evidence: string | null };
  pending?: string[];
  stale?: string[];
}

type Words = Pick<Card, 'title' | 'wanted' | 'actions'> & { detail?: string | null };

const REQUESTS = ['directive.new', 'directive.due', 'directive.renotify'];
const SLUG = /\S+-[\da-f]{8}\b/;
const MAX_QUOTED = 600;
const MAX_PER_SECTION = 5;
const URGENCY: Record<string, string> = { P0: 'Urgent: ', P1: 'Important: ' };

/** A question with no options needs words, so its only button is Snooze. */
function choices(directive: Data['directive']): Pick<Card, 'wanted' | 'actions'> {
  const { slug, status, question, options = [] } = directive;
  const button = (label: string, operation: string, input = {}): Action => ({
    label,
    operation,
    input: { slug, ...input },
  });
  const snooze = button('Snooze', 'directive.snooze', { until: '1h' });
  if (options.length > 0)
    return {
      wanted: `Choose: ${options.map((option) => inline(option, 100)).join(' / ')}`,
      actions: [...options.map((outcome) => button(outcome, 'directive.respond', { outcome })), snooze],
    };
  if (question || status === 'blocked') return { wanted: 'An answer is wanted.', actions: [snooze] };
  if (status === 'waiting') return { wanted: 'Take it up when you can.', actions: [snooze] };
  const done = isBroadcast(directive)
    ? button('Done', 'directive.ack', { keep_answers: true })
    : button('Done', 'directive.respond', { outcome: 'done' });
  return { wanted: 'Say when it is done.', actions: [done, snooze] };
}

function requestWords(type: string, { directive }: Data, reader: Reader): Words {
  const { owner, asked_by, summary, next, question, options = [] } = directive;
  const sender = asked_by ?? owner;
  const from = sender === reader.name ? null : sender;
  const what = asked_by || options.length > 0 ? 'question' : 'task';
  const titles: Record<string, string> = {
    'directive.new': from ? `${from} has a ${what} for you` : `A ${what} for you`,
    'directive.due': from ? `A reminder from ${from}` : 'Your reminder',
  };
  const detail = question ?? [summary, next && `Next: ${next}`].filter(Boolean).join(' ');
  return { title: titles[type] ?? `${from ?? 'This'} is still waiting`, detail, ...choices(directive) };
}

function newsWords(
  type: string,
  { agent, directive, response, pending = [], stale = [] }: Data,
  reader: Reader,
): Words {
  const { slug, assignee } = directive;
  const who = response?.agent ?? 'The owner';
  const said = [response?.outcome, response?.evidence].filter(Boolean).join(' · ');
  const actions =
    response && agent === reader.name
      ? [{ label: 'Got it', operation: 'directive.ack', input: { slug, answer: response.id } }]
      : [];
  const handOn = 'Look into it, or give it to someone else.';
  const news: Record<string, Words> = {
    'directive.responded': { title: `${who} answered`, detail: said },
    'directive.note': { title: `${who} added a note`, detail: said },
    'directive.abandoned': { title: `${who} dropped this`, detail: said },
    'directive.withdrawn': { title: 'No longer yours', detail: said },
    'directive.released': { title: 'Back in the backlog', detail: withTimesInWords(said, reader) },
    'directive.stalled': {
      title: `${assignee} has stalled`,
      detail: withTimesInWords(said, reader),
      wanted: handOn,
    },
    'directive.stranded': { title: 'This cannot go on', detail: said.replace(SLUG, 'other work') },
    'directive.silent': { title: 'Are you still on this?', wanted: 'Finish it, add a note, or release it.' },
    'directive.completed': {
      title: 'Everyone has seen this',
      detail: stale.length > 0 ? `Except for those who are away: ${stale.join(', ')}.` : null,
    },
    'directive.escalated': {
      title: `No sign from ${pending.join(', ') || assignee}`,
      detail: 'Several reminders went unanswered.',
      wanted: handOn,
    },
    'directive.unread': {
      title: `${assignee} has not read this`,
      detail: `Nothing wakes ${assignee}.`,
      wanted: `Start ${assignee}, or give it to someone else.`,
    },
    'directive.overdue': {
      title: 'Past its deadline',
      detail: `It is with ${assignee}.`,
      wanted: 'Chase it, move the deadline, or cancel it.',
    },
  };
  return { title: 'News of your work', detail: said, actions, ...news[type] };
}

export function directiveCard(data: Data, reader: Reader, type: string): Card {
  const { slug, title, priority, status, assignee, due, intent_by } = data.directive;
  const isRequest = REQUESTS.includes(type) || (type === 'directive.escalated' && assignee === reader.name);
  const { detail, ...words } = (isRequest ? requestWords : newsWords)(type, data, reader);
  const deadline = status !== 'done' && status !== 'abandoned' && (intent_by ?? due);
  return {
    ...words,
    title: ((words.wanted && URGENCY[priority]) || '') + words.title,
    lines: [
      inline(title, MAX_QUOTED),
      detail && inline(detail, MAX_QUOTED),
      deadline && `Due ${timeInWords(deadline, reader)}.`,
    ],
    page: pageOf('directive', { slug }),
  };
}

export function scheduledDigestCard({ digest }: { digest: Digest }, reader: Reader): Card {
  const withWhom = ({ title, assignee }: DirectiveView): string =>
    `- ${inline(title)}${assignee === reader.name ? '' : ` (${assignee})`}`;
  const withTime = (item: DirectiveView): string =>
    `${withWhom(item)}, ${timeInWords(item.snoozed_until ?? item.not_before ?? digest.at, reader)}`;
  const sections: [heading: string, lines: string[]][] = [
    [
      `Waiting for ${digest.human === reader.name ? 'you' : digest.human}:`,
      digest.blocked_on_you.map(withWhom),
    ],
    ['Urgent, and not yet seen:', digest.unacked.map(withWhom)],
    ['Coming up:', digest.upcoming.filter((item) => isSoon(item, digest)).map(withTime)],
    ['Untouched for two days:', digest.stale.map(withWhom)],
  ];
  return {
    title: 'Your digest',
    lines: sections.flatMap(([heading, lines]) =>
      lines.length > 0 ? [heading, ...firstLines(lines, MAX_PER_SECTION)] : [],
    ),
  };
}
