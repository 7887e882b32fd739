import { approvalSettled } from '../../features/approvals/approvals.ts';
import { listContacts, sendToContact } from '../../features/mail/contacts.ts';
import type { SourceDetails, SourceKind } from '../../features/sources/kind.ts';
import { refOf } from '../../features/sources/source.ts';
import { requestJob } from '../../kernel/jobs/job.ts';
import { reactTo } from '../../kernel/operations/hooks.ts';
import type { Transaction } from '../../kernel/transactions/transaction.ts';
import type { Hub } from '../../platform/hub.ts';
import { readValues } from '../../platform/rows.ts';
import { reseal, type Sealed } from '../../platform/secrets.ts';
import { adding, rekey } from './connect.ts';
import { contactsOf, fcpSourcesOf } from './contacts.ts';
import { draining } from './drain.ts';
import { drainJob, sendJob } from './jobs.ts';
import { accept, sendOnApproval } from './outbox/accept.ts';
import { quoteRemoval } from './outbox/asking.ts';
import { drop, outbox, resend } from './outbox/operations.ts';
import { sending } from './outbox/send.ts';
import { unsentIn } from './outbox/unsent.ts';
import { fetchMail, peekMail, polling } from './poll.ts';
import { pollSooner, stopPolling } from './polling.ts';
import { hasReader, releaseInbox } from './readers.ts';
import {
  changeSettings,
  clientOf,
  type FcpSettings,
  type FcpSource,
  modeOf,
  progressKey,
  webhookUrlOf,
} from './settings.ts';
import { receive } from './webhook.ts';

function whyNoWebhook({ webhook, refused }: FcpSettings): string | undefined {
  if (refused?.webhook) return `The server would not take this hub's webhook URL. ${refused.webhook.why}`;
  if (!webhook) return 'The webhook could not be registered yet.';
  return webhook.standing === 'silent' ? 'The last mail came without a webhook.' : undefined;
}

function details(hub: Hub, source: FcpSource): SourceDetails {
  const { url, contractVersion, agents, selfId } = source.settings;
  return {
    url,
    mode: modeOf(source),
    mode_reason: whyNoWebhook(source.settings),
    webhook_url: webhookUrlOf(hub, source),
    contract_version: contractVersion,
    remote_id: selfId,
    remote_name: agents.find(({ id }) => id === selfId)?.name,
    contacts: contactsOf(source).map(({ id, name }) => ({ id, name })),
  };
}

function catchUp(tx: Transaction, source: FcpSource): void {
  requestJob(tx, drainJob, refOf(source));
  requestJob(tx, sendJob, refOf(source));
}

/** A courtesy only: a webhook that stays gets 404, and the server gives up after three tries. */
async function removeWebhook(hub: Hub, source: FcpSource): Promise<void> {
  if (source.settings.webhook && !(await hasReader(hub, source)))
    await (await clientOf(hub, source)).removeWebhook();
}

async function remove(tx: Transaction, source: FcpSource): Promise<void> {
  releaseInbox(tx, source);
  await stopPolling(tx, source);
  // It gives up what was still to be sent.
  requestJob(tx, sendJob, refOf(source));
  tx.afterCommit(() => removeWebhook(tx.hub, source));
}

async function lostWith(hub: Hub, source: FcpSource): Promise<string | undefined> {
  const unsent = await readValues(hub.store, unsentIn(refOf(source)));
  const { length } = unsent.filter(({ state }) => state !== 'uncertain');
  if (length === 0) return undefined;
  return `${length === 1 ? 'One message that was' : `${length} messages that were`} waiting to go will not be sent.`;
}

async function resealSecrets(tx: Transaction, source: FcpSource): Promise<void> {
  const { key, watchToken, webhook } = source.settings;
  const again = (sealed: Sealed): Promise<Sealed> => reseal(tx.hub.secrets, source.id, sealed);
  const change = {
    key: await again(key),
    watchToken: watchToken && (await again(watchToken)),
    webhook: webhook && {
      ...webhook,
      secret: await again(webhook.secret),
      previousSecret: webhook.previousSecret && (await again(webhook.previousSecret)),
    },
  };
  await changeSettings(tx, source, () => change);
}

/** An agent's inbox on an FCP server or on another Mailroom. Mail goes both ways. */
export const fcp = {
  type: 'fcp',
  label: 'FCP inbox',
  adding,
  details,
  operations: [rekey, outbox, resend, drop],
  webhooks: [receive],
  jobs: [draining, polling, sending],
  subscribers: [quoteRemoval],
  reactions: [
    reactTo(listContacts, async ({ hub }, member) => (await fcpSourcesOf(hub, member)).flatMap(contactsOf)),
    reactTo(sendToContact, ({ tx }, send) => accept(tx, send)),
    reactTo(approvalSettled, ({ tx }, settlement) => sendOnApproval(tx, settlement)),
  ],
  fetchMail,
  peekMail,
  catchUp,
  nextReadAtMs: async (tx, source) => (await tx.get(progressKey(source)))?.nextPollAtMs,
  pollSooner,
  reseal: resealSecrets,
  lostWith,
  remove,
} satisfies SourceKind<FcpSettings>;
