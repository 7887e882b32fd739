// Says when to look at the hub again.
import type { Connection } from '../../../client/call.ts';
import { type ListenOptions, listen } from '../../../client/listen.ts';

const UNTOLD_WAIT_MS = 10_000;

export class Bell {
  #hasRung = false;
  #wake: (() => void) | undefined;
  #longestWaitMs = Number.POSITIVE_INFINITY;

  /** Rings at each frame from the hub, until the signal. */
  listenTo(connection: Connection, whose: ListenOptions, signal: AbortSignal): void {
    listen(connection, { ...whose, signal, onLook: () => this.#ring() }).catch(() => {
      // The key was refused. The caller's own next call says why.
      this.#longestWaitMs = UNTOLD_WAIT_MS;
      this.#ring();
    });
  }

  /** Ends at a ring, also one since the last wait, or at the signal, or after the time. */
  async wait(durationMs: number, signal: AbortSignal): Promise<void> {
    if (!this.#hasRung && !signal.aborted) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          signal.removeEventListener('abort', wake);
          resolve();
        };
        const timer = setTimeout(wake, Math.min(durationMs, this.#longestWaitMs));
        signal.addEventListener('abort', wake);
        this.#wake = wake;
      });
    }
    this.#hasRung = false;
  }

  #ring(): void {
    this.#hasRung = true;
    this.#wake?.();
  }
}
