export interface OutboundRequest {
  url: string;
  method?: 'GET' | 'POST' | 'PUT' | 'DELETE';
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** For the whole exchange. Default: 10 s. */
  timeoutMs?: number;
  /** Default: 1 MiB. */
  maxResponseBytes?: number;
  /** Gives the first `maxResponseBytes` of a longer answer instead of failing. */
  mayTruncate?: boolean;
  /** Gets each piece of the body as it comes, for an answer that stays open. It must not throw. */
  onData?(piece: Buffer): void;
  /** Follows one redirect, with the address judged again and credentials dropped. */
  download?: boolean;
}

export interface OutboundResponse {
  status: number;
  /** Names are lower case. */
  headers: Record<string, string | undefined>;
  body: Buffer;
}

/** After `forbidden` and `unreachable` nothing was sent. After the others the server may have acted. */
export type OutboundFailure = 'forbidden' | 'unreachable' | 'timeout' | 'broken' | 'too-large';

/** Its message names the host at most, since a URL's path can be a secret. */
export class OutboundError extends Error {
  readonly failure: OutboundFailure;

  constructor(failure: OutboundFailure, message: string, options?: ErrorOptions) {
    super(message, options);
    this.failure = failure;
  }
}

/** The one way out. It reaches no private address, and uses no plain http, unless the owner listed the host. */
export interface OutboundHttp {
  /** Resolves for any status, and throws an OutboundError when there is no whole answer. */
  request(request: OutboundRequest): Promise<OutboundResponse>;
  /** Why the URL could never be called, judged from its text alone. Undefined if it may be. */
  objection(url: string): string | undefined;
}
