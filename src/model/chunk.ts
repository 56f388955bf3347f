import type { RecordLayout } from './log-format.js';

/** Small enough that the store, which shares the thread, never waits long for its turn. */
export const CHUNK_BYTES = 1024 * 1024;

/** How much of a span is kept for a person to look at. */
export const MAX_RAW_BYTES = 1024 * 1024;

/** Bytes that should be records and are not. */
export interface Span {
  code: 'damaged' | 'incomplete';
  start: number;
  end: number;
  /** The offset that its first record has, or would have. */
  offset: number;
  /** Its first bytes, as the error queue may keep them. */
  raw: Buffer;
  /** The stored layout by which to read them, where the layout changes within a file. */
  layout?: string;
}

/** What follows a file's last good record. */
export interface Tail {
  /** Bytes that may be a record which is still being written. */
  span: Span | undefined;
  zeros: number;
}

/** The good records of a stretch of a file. They stay in their buffer: no object or string is made for a hit. */
export interface Chunk {
  /** That of these records. A later chunk of the file may have another. */
  layout: RecordLayout;
  bytes: Buffer;
  view: DataView;
  /** The file offset of `bytes[0]`. */
  base: number;
  count: number;
  /** For each record: where it starts in `bytes`, after its header, and how far it is from there to its end. */
  starts: Uint32Array;
  lengths: Uint32Array;
  /** Equal for two sights of one record. */
  checksums: Uint32Array;
  /** 1 for a record that is all ASCII. */
  ascii: Uint8Array;
  /** In a format with dated records: each one's time, in seconds since 1970. */
  times?: Float64Array;
  /** The records that have a sound header, and nothing else, between them and the record before. */
  afterHeader?: Set<number>;
  /** The damage before and between these records, in order. */
  spans: Span[];
  /** Only a file's last chunk has it. */
  tail?: Tail;
}

/** A record's offset in its file. With the log's `file_id`, that is the identity of its row. */
export function offsetOf(chunk: Chunk, index: number): number {
  return chunk.base + chunk.starts[index];
}
