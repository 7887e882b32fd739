// The calls to an ntfy server, beside the posting of a notification: https://docs.ntfy.sh/subscribe/api/

import { authorizationOf, type Credentials } from '../../features/notify/targets.ts';
import { OutboundError, type OutboundRequest } from '../../platform/http.ts';
import type { Hub } from '../../platform/hub.ts';
import { isObject, jsonIn } from '../../platform/json.ts';
import { topicOf } from './topic.ts';

/** Some hundreds of taps. Anyone may write to a reply topic, and a flood ends the subscription. */
const MAX_STREAM_BYTES = 65_536;

export interface Reply {
  /** Zero if the server was not reached. */
  status: number;
  text: string;
}

/** A header carries only ASCII safely, so ntfy reads RFC 2047's encoded words. */
export const headerText = (text: string): string =>
  /^[ -~]*$/.test(text) && !text.includes('=?')
    ? text
    : `=?UTF-8?B?${Buffer.from(text).toString('base64')}?=`;

export const isOk = ({ status }: Reply): boolean => status >= 200 && status < 300;
export const isTemporary = ({ status }: Reply): boolean => status === 0 || status === 429 || status >= 500;
export const causeOf = ({ status, text }: Reply): string => (status ? `It answered HTTP ${status}.` : text);

/** The same server, as anybody can call it. */
export const anonymous = ({ url }: Credentials): Credentials => ({ url: url.replace(/\?.*/, '') });

export async function callServer(
  hub: Hub,
  credentials: Credentials,
  path: string,
  { headers, ...request }: Omit<OutboundRequest, 'url'> = {},
): Promise<Reply> {
  const url = Object.assign(new URL(credentials.url), { pathname: path }).href;
  try {
    const { status, body } = await hub.http.request({
      ...request,
      url,
      headers: { ...headers, ...authorizationOf(credentials) },
      mayTruncate: true,
    });
    return { status, text: body.toString() };
  } catch (error) {
    if (error instanceof OutboundError) return { status: 0, text: error.message };
    throw error;
  }
}

/** Dismisses a notification on every device. A server before 2.16 answers 404. */
export const clear = (hub: Hub, credentials: Credentials, id: string): Promise<Reply> =>
  callServer(hub, credentials, `/${topicOf(credentials.url)}/${id}/clear`, { method: 'PUT' });

const messagesIn = (lines: readonly string[]): { id: string; text: string }[] =>
  lines
    .map(jsonIn)
    .filter(isObject)
    .filter(({ event }) => event === 'message')
    .map(({ id, message }) => ({ id: String(id), text: String(message) }));

/** The messages after the one with the id `since`. If the server has forgotten that one, all that it has. */
export async function readTopic(hub: Hub, credentials: Credentials, topic: string, since = 'all') {
  const url = new URL(credentials.url);
  url.searchParams.set('poll', '1');
  url.searchParams.set('since', since);
  const answer = await callServer(hub, { ...credentials, url: url.href }, `/${topic}/json`);
  return { ...answer, messages: messagesIn(isOk(answer) ? answer.text.split('\n') : []) };
}

/** Gives `take` each new message in turn, until the time is up or the connection ends. `take` must not reject. */
export async function subscribe(
  hub: Hub,
  credentials: Credentials,
  topic: string,
  timeoutMs: number,
  take: (text: string) => Promise<void>,
): Promise<void> {
  const decoder = new TextDecoder();
  let [unfinished, taking] = ['', Promise.resolve()];
  function onData(piece: Buffer): void {
    const lines = (unfinished + decoder.decode(piece, { stream: true })).split('\n');
    unfinished = lines.pop() ?? '';
    for (const { text } of messagesIn(lines)) taking = taking.then(() => take(text));
  }
  await callServer(hub, credentials, `/${topic}/json`, {
    timeoutMs,
    maxResponseBytes: MAX_STREAM_BYTES,
    onData,
  });
  await taking;
}
