// Waiting by push: a socket that says when to look, and that opens again whenever it closes.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Acting, type Connection, callHub, jsonOf } from './call.ts';
import { HubDown, HubRefusal } from './errors.ts';
import { type OpenSocket, openSocket } from './websocket.ts';

/** API Gateway closes a socket that is silent for ten minutes. This also bounds the wait after a lost frame. */
export const HEARTBEAT_MS = 8 * 60_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 10_000;

export interface ListenOptions extends Acting {
  /**
   * `runner` hears only of the queue of the member's runner. `team` hears of every change in the team, and needs a
   * person's key or the owner's. Default: `member`
   */
  of?: 'member' | 'runner' | 'team';
  /** Ends the listening. */
  signal?: AbortSignal;
}

type Listening = ListenOptions & { onLook(): void };

/** A hub of the first release has no such endpoint, and is polled like one whose sockets a proxy refuses. */
const mayPass = (error: unknown): boolean =>
  error instanceof HubDown ||
  (error instanceof HubRefusal &&
    (error.status >= 500 || error.status === 429 || /^(no such endpoint|HTTP \d+)$/.test(error.error)));

/** Undefined if there is no socket to be had now. */
async function connect(connection: Connection, options: Listening): Promise<OpenSocket | undefined> {
  const { of, signal, onLook } = options;
  const address = await callHub(connection, 'push.address', { of }, options)
    .then(jsonOf<{ url: string; path?: string }>)
    .catch((error) => {
      if (!mayPass(error)) throw error;
    });
  if (!address) return undefined;
  const url = new URL(address.path ? connection.url + address.path : address.url.replace(/^ws/, 'http'));
  const nodeOptions = await connection.socketOptions?.(url);
  return openSocket(url, { onMessage: onLook, signal, nodeOptions }).catch(() => undefined);
}

async function stayOpen(socket: OpenSocket, onLook: () => void): Promise<void> {
  const heartbeat = setInterval(() => {
    socket.send('alive');
    onLook();
  }, HEARTBEAT_MS);
  await socket.closed;
  clearInterval(heartbeat);
}

/**
 * Calls `onLook` whenever there may be something new: at a frame, at each heartbeat, and after each try to
 * connect, so that without a socket it polls. Ends with the signal, and throws if the key no longer works.
 */
export async function listen(connection: Connection, options: Listening): Promise<void> {
  const { signal, onLook } = options;
  for (let retryMs = FIRST_RETRY_MS; !signal?.aborted; retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS)) {
    const socket = await connect(connection, options);
    if (!signal?.aborted) onLook();
    const sinceMs = performance.now();
    if (socket) await stayOpen(socket, onLook);
    if (performance.now() - sinceMs > LONGEST_RETRY_MS) retryMs = FIRST_RETRY_MS;
    // Spread, so that the listeners of a hub that was down do not all come back at once.
    await sleep(retryMs * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => undefined);
  }
}

/** `listen` as a loop. The looks that come while its body runs count as one. */
export async function* looks(connection: Connection, options: ListenOptions): AsyncGenerator<void> {
  const leaving = new AbortController();
  const signal = AbortSignal.any([leaving.signal, ...(options.signal ? [options.signal] : [])]);
  let [isDue, hasEnded] = [false, false];
  let resume = (): void => undefined;
  const onLook = (): void => {
    isDue = true;
    resume();
  };
  const listening = listen(connection, { ...options, signal, onLook });
  void Promise.allSettled([listening]).then(() => {
    hasEnded = true;
    resume();
  });
  try {
    while (!hasEnded && !signal.aborted) {
      if (isDue) {
        isDue = false;
        yield;
      } else {
        await new Promise<void>((resolve) => {
          resume = resolve;
        });
      }
    }
    await listening;
  } finally {
    leaving.abort();
  }
}
