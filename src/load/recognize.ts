// Which log is this file? Its name and path say nothing about that; only its records do.

import { decode } from '../formats/wss/decoder.js';
import type { Layout } from '../formats/wss/layout.js';
import { Comparison, reachOf } from '../ledger/compare.js';
import type { DayLedger } from '../ledger/day-ledger.js';
import type { Log } from '../ledger/log.js';
import type { Match } from '../ledger/verdict.js';
import type { ByteSource } from '../model/byte-source.js';
import type { Job } from './job.js';
import type { Reading } from './reading.js';

/** Thrown between chunks when the run must stop. */
export class Stopped extends Error {}

/** Called after each chunk, with how far the file is read. It may throw `Stopped`. */
export type Pace = (offset: number) => void;

export async function compare(reading: Reading, ledger: DayLedger, pace: Pace, also?: Log): Promise<Comparison> {
  const comparison = new Comparison(ledger);
  for await (const chunk of reading.chunks()) {
    await comparison.add(chunk, also);
    if (!chunk.tail) pace(chunk.base);
  }
  return comparison;
}

/** The log that a file is known to be, if it has only grown and its first and last known records still agree. */
export async function grownLog(
  job: Job,
  file: ByteSource,
  layout: Layout,
  ledger: DayLedger,
): Promise<Log | undefined> {
  const { known, settings, dayClosed } = job.plan;
  const { first_offset: first, last_offset: last } = job.progress ?? {};
  const grew = known?.state === 'loaded' && known.settings === settings && file.size > known.size;
  if (!grew || dayClosed || first == null || last == null) return undefined;
  const log = ledger.logs.find(({ file_id }) => file_id === known.file_id);
  if (!log) return undefined;
  for (const offset of [first, last]) {
    const { value: chunk } = await decode(file, layout, { from: offset, chunkBytes: 4096 }).next();
    if (!chunk?.count || chunk.base + chunk.starts[0] !== offset) return undefined;
    await ledger.load(...reachOf(chunk));
    const entries = ledger.entries(log, offset, offset);
    const at = entries.indexFrom(offset);
    if (at === entries.count || entries.offset(at) !== offset || entries.checksum(at) !== chunk.checksums[0]) {
      return undefined;
    }
  }
  return log;
}

/** The added part settles it only when it fits its own log and brings nothing that another log has. */
export function fitsAlone(comparison: Comparison, log: Log): Match | undefined {
  const [match, another] = comparison.matches;
  return match?.log === log && !another && !match.clash ? match : undefined;
}
