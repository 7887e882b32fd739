import type { Transaction } from '../../kernel/transactions/transaction.ts';
import { DAY_MS } from '../../platform/clock.ts';
import { rows } from '../../platform/rows.ts';
import { sha256Hex } from '../../platform/secrets.ts';
import type { Key } from '../../platform/store.ts';

export const INVITE_LIFE_MS = 7 * DAY_MS;

/** The rows behind one kind of secret URL, such as invites. Only the tokens' hashes are stored. */
export interface TokenRows<T> {
  key(token: string): Key<T>;
  issue(tx: Transaction, value: T, expiresAtMs?: number): string;
}

export function tokenRows<T>(kind: string, prefix: string): TokenRows<T> {
  const key = (token: string): Key<T> => rows<T>('mail', kind, sha256Hex(token)).at('token');
  return {
    key,
    issue(tx, value, expiresAtMs) {
      const token = prefix + tx.hub.random.hex(24);
      tx.put(key(token), value, { expiresAtMs });
      return token;
    },
  };
}
