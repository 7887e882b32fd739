import type { Agent, ClientRequest, IncomingMessage } from 'node:http';
import { OutboundError, type OutboundRequest, type OutboundResponse } from './http.ts';

const DEFAULT_MAX_RESPONSE_BYTES = 1_048_576;

/** Asked for at the call, so that TLS stays out of a start-up that never needs it. */
export function moduleFor({
  protocol,
}: Pick<URL, 'protocol'>): Pick<typeof import('node:http'), 'Agent' | 'request'> {
  return protocol === 'https:'
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
}

function responseOf({ statusCode = 0, headers }: IncomingMessage, body: Buffer): OutboundResponse {
  const named = Object.entries(headers).map(([name, value]) => [name, value?.toString()]);
  return { status: statusCode, headers: Object.fromEntries(named), body };
}

function answerTo(
  outgoing: ClientRequest,
  request: OutboundRequest,
  host: string,
): Promise<OutboundResponse> {
  const maxBytes = request.maxResponseBytes ?? DEFAULT_MAX_RESPONSE_BYTES;
  return new Promise((resolve, reject) => {
    outgoing.on('error', reject);
    outgoing.on('upgrade', (_incoming, socket) => {
      socket.destroy();
      reject(new Error('The server changed protocols unasked.'));
    });
    outgoing.on('response', (incoming) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      incoming.on('data', (chunk: Buffer) => {
        request.onData?.(chunk);
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes <= maxBytes) return;
        if (request.mayTruncate) resolve(responseOf(incoming, Buffer.concat(chunks, maxBytes)));
        else reject(new OutboundError('too-large', `${host} answered with more than ${maxBytes} bytes.`));
        outgoing.destroy();
      });
      incoming.on('error', reject);
      incoming.on('end', () => resolve(responseOf(incoming, Buffer.concat(chunks, bytes))));
    });
    outgoing.end(request.body);
  });
}

/** One request and its whole answer. Until a connection stands, a failure means that nothing was sent. */
export async function exchange(
  agent: Agent,
  url: URL,
  request: OutboundRequest,
  timeoutMs: number,
): Promise<OutboundResponse> {
  const { hostname, protocol } = url;
  let [isConnected, isLate] = [false, false];
  let timer: NodeJS.Timeout | undefined;
  try {
    const headers = { 'user-agent': 'mailroom', ...request.headers };
    const outgoing = moduleFor(url).request(url, { agent, method: request.method, headers });
    outgoing.on('socket', (socket) => {
      isConnected = outgoing.reusedSocket;
      if (isConnected) return;
      socket.once(protocol === 'https:' ? 'secureConnect' : 'connect', () => {
        isConnected = true;
      });
    });
    timer = setTimeout(() => {
      isLate = true;
      outgoing.destroy(new Error('Out of time.'));
    }, timeoutMs);
    return await answerTo(outgoing, request, hostname);
  } catch (error) {
    if (error instanceof OutboundError) throw error;
    const cause = isLate
      ? 'no connection in time'
      : ((error as NodeJS.ErrnoException).code ?? 'no cause given');
    if (!isConnected) throw new OutboundError('unreachable', `${hostname} could not be reached (${cause}).`);
    if (isLate) throw new OutboundError('timeout', `${hostname} did not answer in time.`);
    throw new OutboundError('broken', `The connection to ${hostname} broke (${cause}).`);
  } finally {
    clearTimeout(timer);
  }
}
