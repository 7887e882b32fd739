import type { JobHandler } from '../jobs/handler.ts';
import type { Operation, Reaction } from './operation.ts';

/** What one function serves. */
export interface Registry {
  readonly operations: readonly Operation[];
  readonly reactions: readonly Reaction[];
  /** The jobs that may join the commit of an operation that requests them. */
  readonly joining?: readonly JobHandler[];
}

export function findOperation({ operations }: Registry, name: string): Operation | undefined {
  return operations.find((operation) => operation.name === name);
}
