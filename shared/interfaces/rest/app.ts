import { type Context, Hono } from 'hono';
import { authenticate, partyOf } from '../../kernel/identity/keys.ts';
import { fieldsOf } from '../../kernel/operations/fields.ts';
import { invoke } from '../../kernel/operations/invoke.ts';
import { type Operation, takesIdempotencyKey } from '../../kernel/operations/operation.ts';
import type { Registry } from '../../kernel/operations/registry.ts';
import { jsonResponse, refusalFor, refusalResponse } from '../../kernel/operations/responses.ts';
import type { Hub } from '../../platform/hub.ts';
import { Refusal } from '../../platform/refusal.ts';
import { chargeTo, mayBeLarge } from './body.ts';
import { refuseClimbingPath, refuseForeignOrigin } from './guards.ts';
import { bearerKey, readInput, readNamed } from './read-request.ts';

type Handler = (context: Context) => Promise<Response>;

function patternOf(path: string): string {
  return path.replace(/\{(\w+)\+\}/, ':$1{.+}').replace(/\{(\w+)\}/g, ':$1');
}

function handlerOf(hub: Hub, registry: Registry, operation: Operation): Handler {
  const { http } = operation;
  return async (context) => {
    // Not before it is needed: describing every operation would add a tenth to the hub's start.
    const fields = fieldsOf(operation);
    refuseClimbingPath(context);
    if (!http.isForAnyOrigin) refuseForeignOrigin(hub, context);
    // Before the body, so that no stranger can make the hub read one.
    const identity = operation.access === 'anyone' ? undefined : await authenticate(hub, bearerKey(context));
    if (identity) {
      chargeTo(context, partyOf(identity));
    } else if (http.admit && mayBeLarge(context, http.maxBodyBytes ?? 0)) {
      await http.admit(hub, context.req.param());
      chargeTo(context, { group: operation.name, id: Object.values(context.req.param()).join('/') });
    }
    const output = await invoke(hub, registry, operation, {
      identity,
      ...readNamed(context, fields),
      input: await readInput(hub, context, operation, fields),
      idempotencyKey: takesIdempotencyKey(operation) ? context.req.header('idempotency-key') : undefined,
    });
    if (http.respond) return http.respond(output);
    return jsonResponse(output, http.statusOf?.(output) ?? http.status);
  };
}

/** One route for each operation. Where two could match, the earlier operation wins. */
export function restApp(hub: Hub, registry: Registry): Hono {
  const app = new Hono();
  for (const operation of registry.operations)
    app.on(operation.http.method, patternOf(operation.http.path), handlerOf(hub, registry, operation));
  app.notFound((context) => {
    refuseClimbingPath(context);
    return refusalResponse(
      new Refusal(404, 'no such endpoint', 'GET /openapi.json lists the routes and their methods.'),
    );
  });
  app.onError((error) => refusalResponse(refusalFor(hub, error)));
  return app;
}
