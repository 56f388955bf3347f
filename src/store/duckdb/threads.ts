// How many threads DuckDB takes. To hand a small statement to another thread costs more than it saves, so a writer of a
// small file has one until a large batch comes.
import { availableParallelism } from 'node:os';
import type { HitBatch, OpenMode } from '../database.js';

const MOST_READER_THREADS = 64;
const MOST_WRITER_THREADS = 8;
export const SMALL_FILE_BYTES = 8 * 2 ** 20;
const SMALL_BATCH_ROWS = 10_000;

const writerThreads = (): number => Math.min(availableParallelism(), MOST_WRITER_THREADS);

export function threadsAtStart(mode: OpenMode, fileBytes: number): number {
  if (mode === 'read') return Math.min(availableParallelism(), MOST_READER_THREADS);
  return fileBytes < SMALL_FILE_BYTES ? 1 : writerThreads();
}

export function threadsFor({ parts, rows }: HitBatch): number {
  const count = parts.reduce((sum, part) => sum + part.indexes.length, rows.length);
  return count > SMALL_BATCH_ROWS ? writerThreads() : 1;
}
