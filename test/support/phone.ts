import type { ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { listenOnLoopback } from './loopback-server.ts';

export const TOPIC = 'mailroom-7f3a9c1e5b2d8046c9e1a7b3';

export interface NtfyMessage {
  id: string;
  event: string;
  sequence_id?: string;
  title?: string;
  message?: string;
  priority?: number;
  click?: string;
  actions?: { label: string; url: string; method: string; body: string; headers?: object }[];
}

/** Does what ntfy's app does, against the real server or the stand-in. `route` plays the hub's public name. */
export function phoneOn(serverUrl: string, topic = TOPIC, route = (url: string) => url) {
  async function events(): Promise<NtfyMessage[]> {
    const text = await (await fetch(`${serverUrl}/${topic}/json?poll=1`)).text();
    return text.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  }
  return {
    url: `${serverUrl}/${topic}`,
    events,
    /** What is on the screen, once replacing and clearing are applied. */
    async showing(): Promise<NtfyMessage[]> {
      const screen = new Map<string, NtfyMessage>();
      for (const event of await events()) {
        if (event.event === 'message') screen.set(event.sequence_id ?? event.id, event);
        else screen.delete(event.sequence_id!);
      }
      return [...screen.values()];
    },
    async tap(message: NtfyMessage | undefined, label: string): Promise<number> {
      const button = message?.actions?.find((action) => action.label === label);
      if (!button) throw new Error(`There is no button ${label} on ${JSON.stringify(message)}.`);
      const response = await fetch(route(button.url), { method: button.method, body: button.body });
      await response.arrayBuffer();
      return response.status;
    },
  };
}

const decoded = (header: unknown): string | undefined =>
  (header as string | undefined)?.replace(/^=\?UTF-8\?B\?(.*)\?=$/, (_, text) =>
    Buffer.from(text, 'base64').toString(),
  );

/**
 * The part of ntfy that Mailroom uses, for tests that need no real server. Set `status` to make it fail.
 * A subscription hears nothing, like a connection that has died, unless `isLive` is set.
 */
export async function startNtfyStandIn() {
  const topics = new Map<string, NtfyMessage[]>();
  const subscriptions = new Map<ServerResponse, string>();
  const ntfy = { url: '', status: 200, isLive: false, requests: [] as string[], subscriptions };
  const server = await listenOnLoopback(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, ntfy.url);
    const [, topic = '', second] = pathname.split('/');
    const { headers, method } = request;
    const message = (await buffer(request)).toString();
    const kept = topics.get(topic) ?? [];
    const id = `m${ntfy.requests.push(`${method} ${pathname}`)}`;
    response.statusCode = ntfy.status;
    if (ntfy.status !== 200) return void response.end();
    topics.set(topic, kept);
    if (method === 'GET' && !searchParams.has('poll')) {
      subscriptions.set(response, topic);
      return void response.on('close', () => subscriptions.delete(response)).write('{"event":"open"}\n');
    }
    if (method === 'GET') {
      const after = kept.findIndex((event) => event.id === searchParams.get('since'));
      return void response.end(
        kept
          .slice(after + 1)
          .map((event) => `${JSON.stringify(event)}\n`)
          .join(''),
      );
    }
    kept.push(
      second
        ? { id, event: 'message_clear', sequence_id: second }
        : {
            id,
            event: 'message',
            message,
            sequence_id: decoded(headers['x-sequence-id']),
            title: decoded(headers.title),
            priority: Number(headers.priority),
            click: decoded(headers.click),
            actions: JSON.parse(decoded(headers.actions) ?? 'null') ?? undefined,
          },
    );
    for (const [subscriber, wanted] of subscriptions)
      if (ntfy.isLive && wanted === topic) subscriber.write(`${JSON.stringify(kept.at(-1))}\n`);
    response.end();
  });
  onTestFinished(server.close);
  return Object.assign(ntfy, { url: server.url });
}
