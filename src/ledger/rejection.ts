import type { Log } from './log.js';

export type RejectionCode = 'damaged' | 'incomplete' | 'encoding' | 'truncation';

/**
 * `ignored`: met under `ignore`. `filled`: a file brought its records. `replaced`: a wider span took its place.
 * The last three are a person's doing.
 */
export type RejectionState = 'open' | 'ignored' | 'filled' | 'replaced' | 'retried' | 'fixed' | 'dismissed';

/** What a load needs to know of a rejection. `error_id` is 0 until its commit. */
export interface Rejection {
  error_id: number;
  log: Log;
  file_offset: number;
  span_start: number;
  span_end: number;
  code: RejectionCode;
  state: RejectionState;
}

/** What is stored with it, once. */
export interface RejectionDetail {
  path: string;
  column_name: string | null;
  message: string;
  raw_bytes: Buffer;
}

/** A span is bytes that are no record. The other rejections are whole records, and have an entry in their log. */
export function isSpan({ code }: Pick<Rejection, 'code'>): boolean {
  return code === 'damaged' || code === 'incomplete';
}

/** While this is so, the file may be the only place that has those bytes whole. */
export function holdsFile({ state }: Pick<Rejection, 'state'>): boolean {
  return state === 'open' || state === 'ignored';
}
