import { SECOND_MS } from '../clock.ts';
import { hears, type Push } from '../push.ts';
import { readValues } from '../rows.ts';
import { together } from '../together.ts';
import type { Connections } from './connections.ts';
import { VARIABLES, variable } from './environment.ts';
import { once } from './once.ts';
import { forgetSocket, type Socket, type SocketPorts, socketsIn, socketsOf } from './socket-rows.ts';

/** The gateway also says "gone" of a socket that it is still opening. */
const OPENS_WITHIN_MS = 30 * SECOND_MS;

/** Telling an audience that has no socket is one query, and loads no client. */
export function gatewayPush(ports: SocketPorts): Push {
  const url = (): string => variable(VARIABLES.pushUrl);
  const gateway = once(async () => (await import('./connections.ts')).connections(url()));

  async function reach(socket: Socket, verb: keyof Connections): Promise<boolean> {
    const wasOpen = await (await gateway())[verb](socket.id);
    const isGone = wasOpen ? verb === 'close' : ports.clock.nowMs() - socket.openedAtMs > OPENS_WITHIN_MS;
    if (isGone) await forgetSocket(ports, socket);
    return wasOpen;
  }

  return {
    get url() {
      return url();
    },
    async tell(news) {
      const sockets = (await socketsOf(ports, news)).filter((socket) => hears(socket, news));
      await together(sockets.map((socket) => reach(socket, 'tell')));
    },
    async isListening(audience) {
      for (const socket of await socketsOf(ports, audience)) if (await reach(socket, 'ask')) return true;
      return false;
    },
    async disconnect({ team, memberId }) {
      for (const socket of await readValues(ports.store, socketsIn(team)))
        if (socket.holderId === memberId) await reach(socket, 'close');
    },
  };
}
