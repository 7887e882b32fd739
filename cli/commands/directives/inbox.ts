import { type Command, Option } from 'commander';
import type { OutputOf } from '../../../functions/registry.ts';
import { inRow } from '../../../shared/features/directives/text.ts';
import { counted } from '../../../shared/platform/text.ts';
import { AGENT_FLAG, KEY_FLAG } from '../../command-set.ts';
import { Failure } from '../../failure.ts';
import type { Session } from '../../session.ts';
import { shellWord } from '../../terminal.ts';
import { verb } from './argparse.ts';
import {
  acting,
  actingOn,
  asUsageError,
  type CommonFlags,
  humanVariable,
  INCOMPLETE,
  isOutage,
  worded,
} from './calling.ts';
import { degradedEnvelope, envelope, jsonRows, type Listed, textRow, warnIfCut } from './rows.ts';

interface ListFlags extends CommonFlags {
  all?: boolean;
  peek?: boolean;
  envelopeOnly?: boolean;
}

async function unlessDegraded<T>(
  session: Session,
  flags: ListFlags,
  name: string,
  read: Promise<T>,
): Promise<T> {
  try {
    return await read;
  } catch (error) {
    if (!isOutage(error)) throw error;
    if (flags.json && !flags.envelopeOnly) session.printJson(degradedEnvelope(error.message));
    throw new Failure(`${name}: UNKNOWN, not empty. ${error.message}`, INCOMPLETE);
  }
}

async function listInbox(session: Session, team: string, flags: ListFlags): Promise<void> {
  const { agent, options } = acting(session, team, flags.agent);
  const readPage = (cursor?: string): Promise<OutputOf<'directive.inbox'>> => {
    const read = session.call(
      'directive.inbox',
      { agent, all: flags.all, peek: flags.peek, cursor },
      options,
    );
    return unlessDegraded(session, flags, 'inbox', read);
  };
  let page = await readPage();
  const items = page.items;
  while (page.next) {
    page = await readPage(page.next);
    items.push(...page.items);
  }
  const header = `inbox — ${page.agent}: ${items.length} item(s)`;
  session.report(
    flags,
    envelope(jsonRows(session, items)),
    [header, ...items.map((item) => textRow(session, item, page.time_zone))].join('\n'),
  );
}

/** In full, since one may have come after the last read. */
const clearedLines = (cleared: OutputOf<'directive.ack'>['cleared'] = []): string[] =>
  cleared.map(({ type, from, text, evidence }) => {
    const said = evidence ? `${text} (${evidence})` : text;
    return `cleared ${type}${from ? ` from ${from}` : ''}: ${inRow(said, said.length)}`;
  });

async function acknowledge(session: Session, team: string, slug: string, flags: CommonFlags): Promise<void> {
  const {
    next_at,
    answers,
    cleared = [],
    not_acked = false,
  } = await worded(session.call('directive.ack', ...actingOn(session, team, slug, flags)), {
    prefix: 'ack',
  });
  const unlisted = answers - cleared.length;
  // As in coord-engine, this line is the same with --json.
  session.report(
    {},
    undefined,
    `acked ${slug}`,
    next_at !== null && `next: ${next_at}`,
    unlisted > 0 && `cleared ${counted(unlisted, 'earlier answer')}: see mailroom show`,
    ...clearedLines(cleared),
    not_acked,
  );
}

async function unacknowledge(
  session: Session,
  team: string,
  slug: string,
  flags: CommonFlags,
): Promise<void> {
  const answer = await worded(session.call('directive.unack', ...actingOn(session, team, slug, flags)), {
    prefix: 'unack',
  });
  session.report(flags, answer, `unacked ${slug}`);
}

async function respond(
  session: Session,
  team: string,
  slug: string,
  flags: CommonFlags & { outcome: string; evidence?: string },
): Promise<void> {
  const { outcome, evidence } = flags;
  const [input, options] = actingOn(session, team, slug, flags);
  const answer = await worded(session.call('directive.respond', { ...input, outcome, evidence }, options), {
    prefix: 'respond',
    outageExitCode: INCOMPLETE,
    instead: ({ error }) =>
      error === 'unknown directive'
        ? `respond: no directive '${slug}' in team/${team} (absent or unreadable) — nothing recorded. Use the exact slug from \`inbox\`/\`briefing --json\` (the hash-suffixed name, not the display title).`
        : undefined,
  });
  const ending = answer.closed ? 'closed' : `response recorded; not closed: ${answer.not_closed}`;
  const first = `responded ${slug}: ${inRow(outcome, outcome.length)} (${ending})`;
  session.report(
    flags,
    answer,
    first,
    answer.next_at !== null && `next: ${answer.next_at}`,
    ...clearedLines(answer.cleared),
  );
}

async function needsMe(session: Session, team: string, flags: ListFlags): Promise<void> {
  const { agent, options } = acting(session, team, flags.agent);
  const read = session.call(
    'directive.needs-me',
    { agent, all: flags.all, human: humanVariable(session) },
    options,
  );
  const answer = await unlessDegraded(session, flags, 'needs-me', read).catch(asUsageError);
  const ahead = new Set(answer.blocked_on_human.map(({ slug }) => slug));
  const items: Listed[] = [
    ...answer.blocked_on_human,
    ...answer.items.filter(({ slug }) => !ahead.has(slug)),
  ];
  const cut = warnIfCut(session, team, answer.omitted);
  if (cut) session.exitCode = INCOMPLETE;
  const health = cut
    ? 'DEGRADED, degraded=1, rc=3'
    : `${items.length > 0 ? 'DATA' : 'CLEAR'}, degraded=0, rc=0`;
  session.warn(`needs-me: ${items.length} item(s), health=${health}`);
  if (flags.envelopeOnly) return;
  const lines = items.flatMap((item) => {
    const { owner, assignee, slug } = item;
    const row = textRow(session, item, answer.time_zone);
    if (!owner || assignee !== answer.agent) return [row];
    return [
      row,
      `    reply+close: mailroom tell ${team} ${shellWord(owner)} "<your title>" --closes ${shellWord(slug)}`,
    ];
  });
  const rows = jsonRows(session, items);
  session.report(
    flags,
    cut ? degradedEnvelope(cut, rows) : envelope(rows),
    [`${items.length} item(s) need ${answer.agent}:`, ...lines].join('\n'),
  );
}

export function addInboxVerbs(program: Command, session: Session): void {
  verb(
    program,
    'inbox',
    'List your open, due, unacked directives, or ack one.',
    'inbox acme -a bob',
    'inbox acme -a bob --ack fix-the-build-11905076',
  )
    .option(...AGENT_FLAG)
    .option('--all', 'Add acked, closed and future directives, and your backlog')
    .option('--ack <slug>', 'Hide it for you and stop its wake-ups, or clear your answers about it')
    .addOption(new Option('--unack <slug>', 'Undo an ack or a snooze').conflicts('ack'))
    .option('--peek', 'Do not record these as read')
    .action((team, flags) => {
      if (flags.ack !== undefined) return acknowledge(session, team, flags.ack, flags);
      return flags.unack === undefined
        ? listInbox(session, team, flags)
        : unacknowledge(session, team, flags.unack, flags);
    });

  verb(
    program,
    'respond <slug>',
    'Answer a directive and close it.',
    'respond acme fix-the-build-11905076 -o fixed -a bob',
  )
    .requiredOption('-o, --outcome <text>', 'What came of it')
    .option('-e, --evidence <text>', 'What shows it')
    .option(...AGENT_FLAG)
    .option(...KEY_FLAG)
    .action((team, slug, flags) => respond(session, team, slug, flags));

  verb(
    program,
    'needs-me',
    'List what is assigned to a member or blocked on it.',
    'needs-me acme --agent bob',
  )
    .option(...AGENT_FLAG)
    .option('--all', 'Add acked, closed and future directives')
    .option('--envelope-only', 'Print only the summary line, on standard error')
    .action((team, flags) => needsMe(session, team, flags));
}
