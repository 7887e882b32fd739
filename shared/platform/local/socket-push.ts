import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { SECOND_MS } from '../clock.ts';
import { type Audience, hears, type Listener, LOOK, MAX_SOCKETS_PER_AUDIENCE, type Push } from '../push.ts';
import { asRefusal } from '../refusal.ts';

const PATH = '/v1/push';
/** Many proxies close a connection that is silent for a minute. */
const PING_EVERY_MS = 50 * SECOND_MS;
const MAX_MESSAGE_BYTES = 1024;

export interface SocketPush extends Push {
  /** Takes the server's WebSockets. `admit` throws for a ticket that is not valid. */
  serve(server: Server, admit: (ticket: string, socket: Duplex) => Promise<Listener>): void;
  close(): void;
}

const nameOf = ({ team, memberId = '' }: Audience): string => `${team}/${memberId}`;

/** Node hands over every request that offers an upgrade, and some clients offer HTTP/2 with each of theirs. */
function answerWithoutUpgrade(server: Server, request: IncomingMessage, socket: Duplex, head: Buffer): void {
  const { upgrade: _, ...headers } = request.headers;
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  const start = `${request.method} ${request.url} HTTP/${request.httpVersion}\r\n${lines.join('')}\r\n`;
  socket.unshift(Buffer.concat([Buffer.from(start, 'latin1'), head]));
  server.emit('connection', socket);
}

export function socketPush(publicUrl: string): SocketPush {
  const open = new Map<WebSocket, Listener & { owesPong?: boolean }>();
  const byAudience = new Map<string, WebSocket[]>();
  let isClosed = false;

  function add(socket: WebSocket, listener: Listener): void {
    const name = nameOf(listener.audience);
    const state = { ...listener, owesPong: false };
    const sockets = [socket, ...(byAudience.get(name) ?? [])];
    open.set(socket, state);
    byAudience.set(name, sockets);
    sockets[MAX_SOCKETS_PER_AUDIENCE]?.terminate();
    socket.on('error', () => socket.terminate());
    socket.on('pong', () => Object.assign(state, { owesPong: false }));
    socket.on('close', () => {
      const others = byAudience.get(name)?.filter((other) => other !== socket) ?? [];
      if (others.length > 0) byAudience.set(name, others);
      else byAudience.delete(name);
      open.delete(socket);
    });
  }

  const pinging = setInterval(() => {
    for (const [socket, state] of open) {
      if (state.owesPong) socket.terminate();
      else socket.ping();
      state.owesPong = true;
    }
  }, PING_EVERY_MS).unref();

  return {
    url: publicUrl.replace(/^http/, 'ws') + PATH,
    async tell(news) {
      for (const socket of byAudience.get(nameOf(news)) ?? [])
        if (socket.bufferedAmount === 0 && hears(open.get(socket) as Listener, news)) socket.send(LOOK);
    },
    isListening: async (audience) => byAudience.has(nameOf(audience)),
    async disconnect({ memberId }) {
      for (const [socket, { holderId }] of open) if (holderId === memberId) socket.terminate();
    },
    serve(server, admit) {
      server.on('upgrade', async (request, socket, head) => {
        const [path, query] = (request.url ?? '').split('?');
        if (path !== PATH) return answerWithoutUpgrade(server, request, socket, head);
        socket.on('error', () => socket.destroy());
        try {
          const { WebSocketServer } = await import('ws');
          const listener = await admit(new URLSearchParams(query).get('ticket') ?? '', socket);
          if (isClosed) return void socket.destroy();
          const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
          sockets.handleUpgrade(request, socket, head, (opened) => add(opened, listener));
        } catch (error) {
          const status = asRefusal(error)?.status ?? 500;
          socket.end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`, () => socket.destroy());
        }
      });
    },
    close() {
      isClosed = true;
      clearInterval(pinging);
      for (const socket of open.keys()) socket.terminate();
    },
  };
}
