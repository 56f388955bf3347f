import type { BigIntStats } from 'node:fs';
import type { ByteSource } from '../model/byte-source.js';
import type { FormatOptions } from '../model/log-format.js';

/** A folder or file that the user named. */
export interface Source extends FormatOptions {
  path: string;
  server?: string;
  /** The host name of requests that name none. */
  host?: string;
  /** Whether `archive` or `delete` applies to it. */
  retire: boolean;
}

/** One log to read. */
export interface Input {
  /**
   * What the ledger knows it by, and what messages call it. For a plain file, that is its real path.
   * For a member of a zip, it is the zip's with the member's name added.
   */
  readonly key: string;
  /**
   * The paths of its folder, from which its day is read: the real one, and the one by which it was reached.
   * An archive that is not opened has none, since it may hold any day.
   */
  readonly folders: readonly string[];
  readonly source: Source;
  /** It is itself the source, and was not found in one. */
  readonly named: boolean;
  /** For a `.gz`, its size on disk. */
  readonly size: number;
  readonly container: Container;
  /** A packed log is inflated and checked before it is given. `signal` gives that up. */
  open(signal?: AbortSignal): Promise<OpenInput>;
}

/** The file on disk that holds an input. It is what is checked for changes, and what is archived or deleted. */
export interface Container {
  /** Its real path. */
  readonly path: string;
  readonly stamp: string;
  /** The file itself was reached by a link. */
  readonly linked: boolean;
  /** It lies in the archive, under any name of that. */
  readonly inArchive: boolean;
  /** It is a zip or the like, and so is never retired. */
  readonly packed: boolean;
}

/** Reads throw an `UnreadableError`, or a `ChangedError` once the bytes are no longer those that were opened. */
export interface OpenInput extends ByteSource {
  /** The container's, taken before the first read, so that any later change shows in the next run. */
  readonly stamp: string;
  close(): Promise<void>;
}

/** Size, modification time and change time. A file whose stamp is the same is taken to be unchanged. */
export function stampOf(stats: BigIntStats): string {
  return `${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`;
}

/** Opens an input for the time that `work` takes. */
export async function withOpen<T>(input: Pick<Input, 'open'>, work: (file: OpenInput) => Promise<T>): Promise<T> {
  const file = await input.open();
  try {
    return await work(file);
  } finally {
    await file.close();
  }
}
