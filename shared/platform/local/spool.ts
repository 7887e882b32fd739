import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../log.ts';
import { StoreUnavailable } from '../store.ts';

/** Bytes that wait on the disk. Their file has no name, so not even a crash leaves it behind. */
export interface Spool {
  append(pieces: readonly Uint8Array[]): Promise<void>;
  read(sizeBytes: number): Promise<Uint8Array>;
  close(): void;
}

async function openNameless(folder: string): Promise<FileHandle> {
  const path = join(folder, `${randomUUID()}.tmp`);
  const file = await open(path, 'wx+', 0o600);
  await rm(path, { force: true });
  return file;
}

/** Each write waits for `takeTurn`, which resolves to the function that ends the turn. */
export function openSpool(folder: string, takeTurn: () => Promise<() => void>): Spool {
  let written = openNameless(folder);
  const opened = written;
  return {
    async append(pieces) {
      written = written.then(async (file) => {
        const endTurn = await takeTurn();
        await writeFile(file, pieces).finally(endTurn);
        return file;
      });
      await written.catch((cause: NodeJS.ErrnoException) => {
        throw new StoreUnavailable(`The body could not be written (${cause.code ?? messageOf(cause)}).`);
      });
    },
    async read(sizeBytes) {
      const { buffer } = await (await written).read(Buffer.allocUnsafeSlow(sizeBytes), 0, sizeBytes, 0);
      return buffer;
    },
    close: () => void opened.then((file) => file.close()).catch(() => {}),
  };
}
