// The servers that the busy store calls. Their addresses are sealed in its rows, so they cannot change.

import type { RequestListener } from 'node:http';
import { Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { startFcpServer } from '../stand-ins/fcp-server.ts';
import { listenOnLoopback } from '../support/loopback-server.ts';

const PORT = 18_588;
export const OUTSIDE_HOST = `127.0.0.1:${PORT}`;
export const OUTSIDE_URL = `http://${OUTSIDE_HOST}`;
/** What the master key is made from, as it is on AWS. */
export const MASTER_SECRET = '0'.repeat(64);

/** Listens on a free port, to which this process's connections to PORT are led. So tests can run side by side. */
async function listenInPlaceOfPort(listener: RequestListener) {
  const { url, close } = await listenOnLoopback(listener);
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (this: Socket, ...given: any[]) {
    // Node passes its own calls' arguments on in one array.
    const options = given[0]?.[0];
    if (Number(options?.port) === PORT) given[0][0] = { ...options, port: Number(new URL(url).port) };
    return Reflect.apply(connect, this, given);
  };
  return {
    close() {
      Socket.prototype.connect = connect;
      return close();
    },
  };
}

/** A line for each thing that a post tells. Texts in the story have the form `#word#`. */
function linesOf(hook: string, { type, data, message }: any): string[] {
  if (data?.notifications) return data.notifications.flatMap((part: any) => linesOf(hook, part));
  const about =
    message?.body ?? data.directive?.title ?? data.report?.new_messages.map(({ body }: any) => body).join();
  return (about?.match(/#[\w-]+#/g) ?? []).map((text: string) => `${hook}: ${type ?? 'push'} ${text}`);
}

/** Webhooks at `/hooks/NAME`, and an FCP server where Mailroom reads for Maya, who knows Theo. */
export async function startOutside(nowMs: () => number) {
  const fcp = await startFcpServer({ nowMs });
  fcp.webhookCopies = 0;
  const [maya, theo] = ['Maya', 'Theo'].map((name, index) =>
    Object.assign(fcp.household.addAgent(name, String(index + 1).repeat(32)), {
      key: `fcpa_${String(index + 7).repeat(64)}`,
    }),
  );
  const posts: string[][] = [];
  const failing = new Set<string>();
  const server = await listenInPlaceOfPort(async (request, response) => {
    const body = await buffer(request);
    const hook = /^\/hooks\/(.+)/.exec(request.url!)?.[1];
    if (hook) {
      if (!failing.has(hook)) posts.push(linesOf(hook, JSON.parse(body.toString())));
      return void response.writeHead(failing.has(hook) ? 503 : 200).end();
    }
    const reply = await fetch(fcp.url + request.url, {
      method: request.method,
      headers: { authorization: request.headers.authorization ?? '', 'content-type': 'application/json' },
      body: body.length > 0 ? body : undefined,
    });
    response.writeHead(reply.status, { 'content-type': 'application/json' }).end(await reply.text());
  });
  return {
    household: fcp.household,
    maya: maya!,
    theo: theo!,
    failing,
    hasPostWith: (...lines: string[]) => posts.some((post) => lines.every((line) => post.includes(line))),
    /** What has arrived since the last call, in the order of the alphabet. */
    takeTold: () =>
      [...posts.splice(0).flat(), ...theo!.inbox.splice(0).map(({ body }) => `theo: mail ${body}`)].sort(),
    close: () => Promise.all([server.close(), fcp.close()]),
  };
}

export type Outside = Awaited<ReturnType<typeof startOutside>>;
