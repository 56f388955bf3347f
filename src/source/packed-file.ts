// Reading a .zip or .gz file itself. Its checksums vouch for the bytes, so a change only has to be told from damage.
import fs from 'node:fs';
import { pipeline, Readable, type Transform } from 'node:stream';
import { promisify } from 'node:util';
import type { ByteSource } from '../model/byte-source.js';
import { STEP_BYTES } from './inflated.js';
import { stampOf } from './input.js';
import { ChangedError, readAt, unreadable } from './log-file.js';
import { ArchiveError } from './refusal.js';

const [open, fstat, close] = [promisify(fs.open), promisify(fs.fstat), promisify(fs.close)];

/** Opens the file for the time that `work` takes. It must still have `stamp` for a fault in it to count as damage. */
export async function withPackedFile<T>(
  path: string,
  stamp: string,
  work: (file: ByteSource) => Promise<T>,
): Promise<T> {
  const descriptor = await open(path, 'r').catch(unreadable);
  const size = Number.parseInt(stamp, 10);
  const reads = new Set<Promise<unknown>>();
  let closed = false;
  const read = (position: number, length: number): Promise<Buffer> => {
    // A stream that has failed may still read ahead, and by then the descriptor's number may be another file's.
    if (closed) return Promise.reject(new ChangedError());
    const reading = readAt(descriptor, position, Math.max(0, Math.min(length, size - position)));
    const settled: Promise<unknown> = reading.catch(() => undefined).then(() => reads.delete(settled));
    reads.add(settled);
    return reading;
  };
  try {
    return await work({ size, read });
  } catch (error) {
    if (!(error instanceof ArchiveError)) throw error;
    throw stampOf(await fstat(descriptor, { bigint: true }).catch(unreadable)) === stamp ? error : new ChangedError();
  } finally {
    closed = true;
    await Promise.all(reads);
    await close(descriptor).catch(() => undefined);
  }
}

export async function* piecesOf(file: ByteSource, from: number, length: number): AsyncGenerator<Buffer> {
  for (let at = 0; at < length; at += STEP_BYTES) yield await file.read(from + at, Math.min(STEP_BYTES, length - at));
}

/** An error of either side comes out of the result. */
export function through(pieces: AsyncIterable<Buffer>, inflater: Transform): AsyncIterable<Buffer> {
  return pipeline(Readable.from(pieces, { objectMode: false }), inflater, () => undefined);
}
