// Keeps callers that send or read slowly, or much at once, from costing others time or the hub its memory.
// A body that is not small arrives on the disk, and only once it is whole does it wait for a turn in memory.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Exchange, SMALL_BODY_BYTES, STRANGER } from '../exchange.ts';
import { type Party, tooManyAtOnce } from '../fair-queue.ts';
import { badRequest, type Refusal } from '../refusal.ts';
import { turns } from '../turns.ts';
import { allowance } from './allowance.ts';
import type { Connections } from './connections.ts';
import { openSpool, type Spool } from './spool.ts';

const MIB = 1_048_576;
const MAX_ARRIVING_BODIES = 512;
const MAX_SPOOLED_BYTES = 1024 * MIB;
const MAX_UNSENT_BYTES = 48 * MIB;
const LARGE_BODY_BYTES = 2 * MIB;
const LARGE_BODIES_AT_ONCE = 2;
const MEDIUM_BODIES_AT_ONCE = 4;
const SPOOL_WRITES_AT_ONCE = 8;

const crowdedOut = (): Refusal =>
  tooManyAtOnce('Too many bodies are arriving at once. Send fewer, and finish each.');

export interface Connection {
  incoming: IncomingMessage;
  outgoing: ServerResponse;
}

interface Receiving {
  incoming: IncomingMessage;
  caller: Party;
  /** What to give back once the request has been answered. */
  releases: (() => void)[];
}

/** Resolves to the body's size. While a promise of `keep` is pending, nothing more is read. */
function readPieces(
  incoming: IncomingMessage,
  keep: (piece: Buffer, bytesSoFar: number) => Promise<void> | undefined,
): { whole: Promise<number>; refuse(error: unknown): void } {
  let refuse = (_error: unknown): void => {};
  const whole = new Promise<number>((resolve, reject) => {
    let bytes = 0;
    const brokenOff = (): void => refuse(badRequest('The request ended before its body did.'));
    const take = (piece: Buffer): void => {
      bytes += piece.length;
      const keeping = keep(piece, bytes);
      if (keeping) incoming.pause();
      keeping?.then(() => incoming.resume(), refuse);
    };
    const end = (): void => {
      stopListening();
      resolve(bytes);
    };
    // A connection that is kept alive holds on to its last request, and its listeners to the body.
    const stopListening = (): unknown => incoming.off('data', take).off('error', brokenOff).off('end', end);
    refuse = (error) => {
      stopListening();
      incoming.resume();
      reject(error);
    };
    if (incoming.destroyed) return brokenOff();
    incoming.on('data', take).on('error', brokenOff).on('end', end);
  });
  return { whole, refuse };
}

/** Empties a body. Its memory goes to a new object, which the next minor collection frees, long before a major one. */
function discard({ buffer }: Uint8Array): void {
  structuredClone(buffer, { transfer: [buffer as ArrayBuffer] });
}

export type WithExchange = <T>(
  connection: Connection,
  answer: (exchange: Exchange) => T | Promise<T>,
) => Promise<T>;

export function exchanges(spoolFolder: string, connections: Connections): WithExchange {
  const arriving = allowance(MAX_ARRIVING_BODIES);
  const spooled = allowance(MAX_SPOOLED_BYTES);
  const unsent = allowance(MAX_UNSENT_BYTES);
  const [mediumTurn, largeTurn] = [turns(MEDIUM_BODIES_AT_ONCE), turns(LARGE_BODIES_AT_ONCE)];
  // The other bodies wait unread, so a key gets no more of the hub's time by sending many at once.
  const spoolTurn = turns(SPOOL_WRITES_AT_ONCE, MAX_ARRIVING_BODIES);

  async function receive(
    { incoming, caller, releases }: Receiving,
    maxBytes: number,
    tooLarge: () => Refusal,
  ): Promise<Uint8Array> {
    const pieces: Buffer[] = [];
    let spool: Spool | undefined;
    let isDropped = false;
    const drop = (): void => {
      isDropped = true;
      spool?.close();
      refuse(crowdedOut());
    };
    const [place, room] = [arriving(caller.id, drop), spooled(caller.id, drop)];
    const { whole, refuse } = readPieces(incoming, (piece, bytes) => {
      if (bytes > maxBytes) return void refuse(tooLarge());
      pieces.push(piece);
      if (bytes <= SMALL_BODY_BYTES) return undefined;
      spool ??= openSpool(spoolFolder, () => spoolTurn(caller));
      const written = spool.append(pieces.splice(0));
      room.add(piece.length);
      return written;
    });
    place.add(1);
    try {
      const bytes = await whole.finally(place.release);
      if (!spool) return Buffer.concat(pieces);
      releases.push(await (bytes > LARGE_BODY_BYTES ? largeTurn : mediumTurn)(caller));
      if (isDropped) throw crowdedOut();
      room.release();
      const body = await spool.read(bytes);
      releases.unshift(() => discard(body));
      return body;
    } finally {
      spool?.close();
      room.release();
    }
  }

  /** Node keeps in memory whatever of an answer its reader has not yet taken. */
  function holdUnsent({ incoming, outgoing }: Connection, caller: Party): void {
    if (outgoing.writableLength <= SMALL_BODY_BYTES || incoming.socket.destroyed) return;
    const held = unsent(caller.id, () => incoming.socket.destroy());
    outgoing.once('close', held.release);
    held.add(outgoing.writableLength);
  }

  return async (connection, answer) => {
    const releases: (() => void)[] = [];
    const { incoming } = connection;
    let caller = STRANGER;
    const exchange: Exchange = {
      chargeTo(proven) {
        caller = proven;
        connections.chargeTo(incoming.socket, caller);
      },
      receive: (maxBytes, tooLarge) => receive({ incoming, caller, releases }, maxBytes, tooLarge),
    };
    try {
      return await answer(exchange);
    } finally {
      for (const release of releases) release();
      setImmediate(holdUnsent, connection, caller);
    }
  };
}
