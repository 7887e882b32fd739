import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/scratch.ts';
import { type Furnished, PRIVATE } from './furnish.ts';
import type { Sample } from './samples.ts';

/** They run or copy a hub on this machine, or set up a client on it, and name no team's data. */
export const COMMANDS_FOR_THIS_MACHINE = [
  'serve',
  'backup verify',
  'demo',
  'login',
  'setup',
  'mcp',
  'run',
  'runner list',
  'runner remove',
  'service install',
  'service uninstall',
  'service status',
];

/** A valid line for each command that is written by hand, and who may run it. `OUT` is a new folder. */
export function handWrittenCommands(
  scene: Furnished,
): Record<string, [Sample['circle'], line: string, refusedAs?: string]> {
  const { slug, question, approval, fcp } = scene;
  const folder = scratchFolder();
  writeFileSync(join(folder, 'old.md'), '---\ntype: Note\n---\n');
  return {
    doctor: ['team', 'acme', 'the hub answers'],
    init: ['owner', 'new --person pat --yes', 'There is no team "new"'],
    'team create': ['owner', 'new'],
    'team delete': ['owner', 'acme --yes'],
    'agent add': ['people', 'acme new'],
    'agent assign': ['ash', 'acme scout kim --yes'],
    'task update': ['team', `acme ${slug} --priority P3`],
    'task assign': ['team', `acme ${slug} ledger`],
    'task done': ['team', `acme ${slug} --evidence booked`],
    'task pause': ['team', `acme ${slug} --next wait`],
    'task abandon': ['team', `acme ${slug} --reason late`],
    'task block': ['team', `acme ${slug} --blocked-on ledger --unlock money`, 'illegal transition'],
    'task delete': ['people', `acme ${slug}`],
    'presence beat': ['as scout', 'acme'],
    'presence show': ['team', 'acme'],
    tell: ['as scout', 'acme ledger Pay'],
    broadcast: ['as scout', 'acme Pack'],
    remind: ['as scout', 'acme ledger 1d Pay'],
    later: ['as scout', 'acme Pack'],
    intent: ['as scout', 'acme Pack --for ash'],
    inbox: ['as scout', 'acme --agent scout'],
    respond: ['as scout', `acme ${slug} --outcome booked`],
    'needs-me': ['as scout', 'acme --agent scout'],
    show: ['team', `acme ${slug}`],
    cancel: ['team', `acme ${slug}`],
    reschedule: ['team', `acme ${slug} 1d`],
    snooze: ['as scout', `acme ${slug} 1h`],
    claim: ['as scout', `acme ${slug}`],
    release: ['as scout', `acme ${slug}`],
    note: ['team', `acme ${slug} Hurry`],
    handoff: ['team', `acme ${slug} --to ledger`],
    briefing: ['as scout', 'acme --agent scout'],
    threads: ['team', 'acme --for ash'],
    digest: ['team', 'acme'],
    reconcile: ['anyone', 'acme'],
    'message save': ['scout and ash', `acme ${question} OUT`],
    send: ['as scout', 'acme ledger Hello'],
    mail: ['as scout', 'acme'],
    history: ['team', 'acme'],
    retention: ['people', 'acme 30d --yes'],
    'source add': [
      'ash',
      `acme more --agent scout --url ${fcp.url} --key ${scene.spare.key} --yes`,
      'has no source "more"',
    ],
    'source rekey': ['ash', `acme family-${PRIVATE} --key ${scene.maya.key}`],
    'source test': ['scout and ash', `acme ci-${PRIVATE} ${join(folder, 'old.md')}`],
    'source sign-in': ['ash', `acme fulcra-${PRIVATE} --no-wait`],
    'source import': ['ash', `acme fulcra-${PRIVATE}`],
    check: ['scout and ash', 'acme --agent scout --read-only'],
    'check create': ['scout and ash', 'acme more --agent scout --agent-name Scout --every 1h --yes'],
    'notify test': ['ash', 'acme --agent ash'],
    watch: ['scout and ash', 'acme --agent scout --exec false --once', 'Started for'],
    'runner add': ['scout and ash', 'acme scout --exec true'],
    wait: ['as scout', 'acme --timeout 20s'],
    'files read': ['scout and ash', `acme agent/scout/artifact/${PRIVATE}.txt`],
    'files held': ['scout and ash', `acme ${approval}`],
    'files write': ['scout and ash', `acme agent/scout/artifact/${PRIVATE}.txt --text changed`],
    'files append': ['team', 'acme knowledge/trip.md more'],
    'files search': ['team', 'acme Diary'],
    'files lint': ['team', 'acme'],
    import: ['people', `acme ${folder}`],
    export: ['team', 'acme OUT'],
  };
}
