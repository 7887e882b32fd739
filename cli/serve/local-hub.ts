import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { handlersByWorker } from '../../functions/workers.ts';
import { redeemTicket } from '../../shared/features/push/ticket.ts';
import { catchUpSources } from '../../shared/features/sources/catch-up.ts';
import { noteTime } from '../../shared/kernel/events/clock-set-back.ts';
import { announceUpgrade } from '../../shared/kernel/events/store-upgraded.ts';
import { runJob } from '../../shared/kernel/jobs/run-job.ts';
import { lookAhead } from '../../shared/kernel/jobs/sweep.ts';
import { type Clock, systemClock } from '../../shared/platform/clock.ts';
import { guardedHttp } from '../../shared/platform/guarded-http.ts';
import { DEFAULT_JOB_SHARDS, DEFAULT_RATE_LIMIT_PER_MINUTE, type Hub } from '../../shared/platform/hub.ts';
import { watchAccepting } from '../../shared/platform/local/accepting.ts';
import { limitConnections, MAX_CONNECTIONS } from '../../shared/platform/local/connections.ts';
import { openDataFolder } from '../../shared/platform/local/data-folder.ts';
import { lockDataFolder } from '../../shared/platform/local/data-lock.ts';
import { processMetrics } from '../../shared/platform/local/process-metrics.ts';
import { residentNudges } from '../../shared/platform/local/resident-nudges.ts';
import { socketPush } from '../../shared/platform/local/socket-push.ts';
import { timeSlices } from '../../shared/platform/local/time-slices.ts';
import { jsonLog, type Log, messageOf } from '../../shared/platform/log.ts';
import type { Nudge } from '../../shared/platform/nudges.ts';
import { systemRandom } from '../../shared/platform/random.ts';
import { answerRequests } from './requests.ts';

const MAX_TRANSFER_BYTES = 32 * 1_048_576;
const STOP_GRACE_MS = 2000;

export interface LocalHubOptions {
  dataFolder: string;
  host: string;
  port: number;
  ownerKey: string;
  publicUrl?: string;
  allowedHosts?: readonly string[];
  rateLimitPerMinute?: number;
  clock?: Clock;
  log?: Log;
  sweepEveryMs?: number;
  /** Puts something between the features and the ports, such as faults or a meter. */
  wrap?(hub: Hub): Hub;
}

export interface LocalHub {
  /** The address that it listens on. */
  url: string;
  hub: Hub;
  /** Resolves when no job is running or ready to run. */
  idle(): Promise<void>;
  sweep(): void;
  stop(): Promise<void>;
}

const timedLog: Log = (level, message, fields) =>
  jsonLog(level, message, { time: new Date().toISOString(), ...fields });

async function listen(server: Server, { host, port }: LocalHubOptions): Promise<string> {
  await once(server.listen({ port, host, backlog: MAX_CONNECTIONS }), 'listening').catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'EADDRINUSE'
        ? new Error(`Port ${port} is in use. Choose another with --port.`)
        : error;
    },
  );
  return `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

/** Lets work in hand end for a moment, and then breaks it off. Its job rows bring it back. */
async function endWithin(ending: Promise<unknown>, breakOff: () => unknown): Promise<void> {
  const timer = setTimeout(breakOff, STOP_GRACE_MS);
  await ending.finally(() => clearTimeout(timer));
}

function soleWorker(hub: Hub): (nudge: Nudge) => Promise<void> {
  let soleWorkerSinceMs = hub.clock.nowMs();
  return (nudge) => {
    // The clock may have been set back.
    soleWorkerSinceMs = Math.min(soleWorkerSinceMs, hub.clock.nowMs() + 1);
    return runJob(hub, nudge, { handlers: handlersByWorker[nudge.worker], soleWorkerSinceMs }).catch(
      (error) => {
        // Waiting jobs now have to write a lease first, so on a full disk none repeats what it cannot record.
        soleWorkerSinceMs = hub.clock.nowMs() + 1;
        throw error;
      },
    );
  };
}

/** Every function in one process, on a data folder. */
export async function startLocalHub(options: LocalHubOptions): Promise<LocalHub> {
  const { dataFolder, clock = systemClock, wrap = (ports) => ports } = options;
  const metrics = processMetrics(options.log ?? timedLog);
  const { log } = metrics;
  const closers: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const close of closers.splice(0).reverse()) await close();
  };
  try {
    await mkdir(dataFolder, { recursive: true, mode: 0o700 });
    closers.push(lockDataFolder(dataFolder));
    const { store, blobs, keys } = await openDataFolder(dataFolder, clock);
    const http = guardedHttp(options.allowedHosts ?? []);
    const nudges = residentNudges(clock, log, options.sweepEveryMs);
    closers.push(store.close, http.close, () => endWithin(nudges.stop(), http.close));

    const server = createServer();
    const connections = limitConnections(server);
    const url = await listen(server, options);
    closers.push(() => endWithin(once(server.close(), 'close'), () => server.closeAllConnections()));
    const publicUrl = options.publicUrl ?? url;
    const push = socketPush(publicUrl);
    closers.push(push.close);
    const ports: Hub = {
      store,
      nudges,
      push,
      blobs,
      secrets: { ...keys, ownerKey: async () => options.ownerKey },
      clock,
      random: systemRandom,
      http,
      log,
      processMetrics: metrics.read,
      giveWay: timeSlices(watchAccepting(server)),
      publicUrl,
      maxTransferBytes: MAX_TRANSFER_BYTES,
      rateLimitPerMinute: options.rateLimitPerMinute ?? DEFAULT_RATE_LIMIT_PER_MINUTE,
      jobShards: DEFAULT_JOB_SHARDS,
    };
    const hub = wrap(ports);
    server.on('request', (_request, response) => metrics.noteRequest(response));
    answerRequests(server, hub, dataFolder, connections);
    push.serve(server, async (ticket, socket) => {
      const listener = await redeemTicket(hub, ticket);
      connections.exempt(socket);
      return listener;
    });
    nudges.start({
      run: soleWorker(hub),
      sweep: () => noteTime(ports).then(() => lookAhead(hub)),
      tidy: store.purgeExpired,
    });
    await announceUpgrade(ports);
    await catchUpSources(hub).catch((error) =>
      log('warn', 'Sources were not caught up', { cause: messageOf(error) }),
    );
    return { url, hub, idle: nudges.idle, sweep: nudges.sweep, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
