// A usage log that a disk fault or a failed copy has overwritten has no banner and no record left to be known by.
// Only its name tells that it was one.
import type { ByteSource } from '../../model/byte-source.js';
import type { Identity } from '../../model/log-format.js';
import { isLinesOfText } from '../../model/text-check.js';

/** `00.log`, and `00.1.log` as the archive numbers it. Either may be packed. */
const USAGE_LOG_NAME = /^\d\d?(\.\d+)?\.log(\.gz)?$/i;
const SAMPLE_BYTES = 4096;
/** A log that got no hit may be padded with this many zeros. */
const MOST_PADDING = 64 * 1024;

/** Whether a file of a closed day, which `identify` found no records in, is a destroyed usage log. */
export async function isDestroyed(name: string, identity: Identity, source: ByteSource): Promise<boolean> {
  if (!USAGE_LOG_NAME.test(name)) return false;
  if (identity.kind === 'not-written') return source.size > 0;
  if (identity.kind === 'no-hits') return identity.zeros > MOST_PADDING;
  return identity.kind === 'other' && !isLinesOfText(await source.read(0, SAMPLE_BYTES));
}
