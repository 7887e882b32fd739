// Hands each request of the local server to the API or the console, as API Gateway does on AWS.

import type { IncomingMessage, RequestListener, Server } from 'node:http';
import { getRequestListener, RequestError } from '@hono/node-server';
import type { Hono } from 'hono';
import { apiApp } from '../../functions/api/app.ts';
import { refusalFor, refusalResponse } from '../../shared/kernel/operations/responses.ts';
import type { Party } from '../../shared/platform/fair-queue.ts';
import type { Hub } from '../../shared/platform/hub.ts';
import type { Connections } from '../../shared/platform/local/connections.ts';
import { type Connection, exchanges } from '../../shared/platform/local/exchanges.ts';
import { pathPrefixOf } from '../../shared/platform/path-prefix.ts';
import { badRequest } from '../../shared/platform/refusal.ts';
import { withoutPrefix } from './public-url.ts';

const CONSOLE_PATH = /^\/($|\?|console\b)/;

/** The adapter turns some requests away before the app sees them, by default with an empty answer. */
function refuseUnreadable(hub: Hub, error: unknown): Response {
  return refusalResponse(
    error instanceof RequestError ? badRequest(`${error.message}.`) : refusalFor(hub, error),
  );
}

/** Listeners that are added later see the paths that the routes know. */
function takePrefixOff(server: Server, prefix: string): void {
  for (const event of prefix ? ['request', 'upgrade'] : []) {
    server.on(event, (request: IncomingMessage) => {
      request.url = withoutPrefix(prefix, request.url ?? '');
    });
  }
}

/** Whom a request says that it is from, before that has been checked. */
function claimedParty({ incoming: { headers, url } }: Connection): Party {
  return { group: `arriving ${headers.authorization ?? headers.cookie ?? url}`, id: '' };
}

export function answerRequests(server: Server, hub: Hub, dataFolder: string, connections: Connections): void {
  takePrefixOff(server, pathPrefixOf(hub));
  const withExchange = exchanges(dataFolder, connections);
  const listenerOf = (fetch: Hono['fetch']): RequestListener =>
    getRequestListener(
      async (request, connection) => {
        // When hundreds arrive together, even checking their keys takes too long for one turn.
        await hub.giveWay?.(claimedParty(connection as Connection));
        return withExchange(connection as Connection, (exchange) =>
          fetch(request, { exchange, ...connection }),
        );
      },
      { errorHandler: (error) => refuseUnreadable(hub, error) },
    );
  const api = listenerOf(apiApp(hub).fetch);
  let consoleApp: Promise<Hono> | undefined;
  const pages = listenerOf(async (request, bindings) => {
    consoleApp ??= import('../../functions/console/app.ts').then((loaded) => loaded.consoleApp(hub));
    return (await consoleApp).fetch(request, bindings);
  });
  server.on('request', (request, response) => {
    if (connections.admit(request, response))
      (CONSOLE_PATH.test(request.url ?? '') ? pages : api)(request, response);
  });
}
