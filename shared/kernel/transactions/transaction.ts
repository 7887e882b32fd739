import type { Hub } from '../../platform/hub.ts';
import type { Expected, Key, Row, Write } from '../../platform/store.ts';
import { keyId, MAX_WRITES } from '../../platform/store-limits.ts';

type Effect = () => Promise<void> | void;

interface Seen {
  version: Expected;
  value: unknown;
}

/**
 * One change in the making. Reads see its own writes. A row that was read through it and then
 * written or guarded must be unchanged at the commit, or the change is decided again; a row
 * written without a read is overwritten. Treat values read as immutable. Queries go to
 * `hub.store` and are not protected.
 */
export class Transaction {
  readonly hub: Hub;
  /** One instant for the whole change. */
  readonly nowMs: number;
  readonly writes = new Map<string, Write>();
  readonly effects = new Map<string | Effect, Effect>();
  /** Earlier changes that will share this one's commit. */
  readonly #earlier: Transaction | undefined;
  readonly #seen: Map<string, Seen>;
  readonly #readHere = new Set<string>();

  constructor(hub: Hub, earlier?: Transaction) {
    this.hub = hub;
    this.nowMs = hub.clock.nowMs();
    this.#earlier = earlier;
    this.#seen = earlier ? earlier.#seen : new Map();
  }

  /** How many more rows this change may write or guard. */
  get room(): number {
    return MAX_WRITES - this.writes.size;
  }

  async get<T>(key: Key<T>): Promise<T | undefined> {
    const id = keyId(key);
    if (!this.#knows(id)) this.#remember(id, await this.hub.store.get(key));
    return this.#read(id);
  }

  async getMany<T>(keys: readonly Key<T>[]): Promise<(T | undefined)[]> {
    const unknown = keys.filter((key) => !this.#knows(keyId(key)));
    if (unknown.length > 0) {
      const found = await this.hub.store.getMany(unknown);
      for (const [index, key] of unknown.entries()) this.#remember(keyId(key), found[index]);
    }
    return keys.map((key) => this.#read(keyId(key)));
  }

  /** Counts a row that a query returned as read, which saves getting it again. */
  adopt<T>(key: Key<T>, row: Row<T>): T | undefined {
    const id = keyId(key);
    if (!this.#knows(id)) this.#remember(id, row);
    return this.#read(id);
  }

  put<T>(key: Key<T>, value: NoInfer<T>, options: { expiresAtMs?: number } = {}): void {
    const id = keyId(key);
    this.writes.set(id, {
      type: 'put',
      key,
      json: JSON.stringify(value),
      ...options,
      expect: this.#expected(id),
    });
  }

  delete(key: Key): void {
    const id = keyId(key);
    this.writes.set(id, { type: 'delete', key, expect: this.#expected(id) });
  }

  /** Makes the commit depend on a row that was read but is not written. */
  guard(key: Key): void {
    const id = keyId(key);
    if (this.#pending(id)) return;
    const expect = this.#expected(id);
    if (expect === undefined) throw new Error(`Read ${key.partition} before guarding it.`);
    this.writes.set(id, { type: 'check', key, expect });
  }

  /** Runs once the commit is durable. A crash can skip it, so whatever must follow is a job instead. */
  afterCommit(effect: Effect, onceFor?: string): void {
    this.effects.set(onceFor ?? effect, effect);
  }

  /** Takes over a later change, so that both land in one commit. */
  absorb(later: Transaction): void {
    for (const [id, write] of later.writes) this.writes.set(id, write);
    for (const [id, effect] of later.effects) this.effects.set(id, effect);
  }

  #pending(id: string): Write | undefined {
    return this.writes.get(id) ?? (this.#earlier ? this.#earlier.#pending(id) : undefined);
  }

  #knows(id: string): boolean {
    return this.#seen.has(id) || this.#pending(id) !== undefined;
  }

  #remember(id: string, row: Row | undefined): void {
    if (!this.#seen.has(id)) this.#seen.set(id, { version: row?.version ?? null, value: row?.value });
  }

  #read<T>(id: string): T | undefined {
    this.#readHere.add(id);
    const pending = this.#pending(id);
    if (pending?.type === 'put') return JSON.parse(pending.json);
    return pending?.type === 'delete' ? undefined : (this.#seen.get(id)?.value as T | undefined);
  }

  #expected(id: string): Expected | undefined {
    const pending = this.#pending(id);
    if (pending) return pending.expect;
    return this.#readHere.has(id) ? this.#seen.get(id)?.version : undefined;
  }
}
