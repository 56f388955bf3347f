import type { Chunk } from '../formats/wss/decoder.js';
import { ANCHOR_BYTES, blockDistance, MAX_PADDING, MAX_RECORD_BYTES } from '../formats/wss/layout.js';
import { fieldLength } from '../formats/wss/record.js';
import type { DayLedger } from './day-ledger.js';
import { type Entries, entryKey, segmentOf, UNREAD } from './entries.js';
import type { Log } from './log.js';
import { type Match, STRONG_DOCUMENTS } from './verdict.js';

/** The offsets between which an entry must start to overlap one of the chunk's records. */
export function reachOf(chunk: Chunk): [number, number] {
  return [chunk.base - MAX_RECORD_BYTES, chunk.base + chunk.bytes.length + MAX_PADDING];
}

/**
 * Pairs each record of a chunk with the log's entry for it: `pairs` gets the entry's index, or -1.
 * Gives whether any record clashes: overlaps an entry without being that same record at that same offset.
 */
export function pairUp(chunk: Chunk, entries: Entries, pairs: Int32Array): boolean {
  let clash = false;
  let entry = 0;
  for (let index = 0; index < chunk.count; index++) {
    const offset = chunk.base + chunk.starts[index];
    const end = offset + chunk.lengths[index];
    while (entry < entries.count && entries.end(entry) + slackOf(entries, entry) <= offset) entry++;
    pairs[index] = -1;
    for (let other = entry; other < entries.count && entries.offset(other) < end; other++) {
      if (entries.marks(other) & UNREAD) {
        if (Math.abs(entries.offset(other) - offset) <= MAX_PADDING) pairs[index] = other;
      } else if (
        entries.offset(other) === offset &&
        entries.end(other) === end &&
        entries.checksum(other) === chunk.checksums[index]
      ) {
        pairs[index] = other;
      } else if (entries.end(other) > offset) {
        clash = true;
      }
    }
  }
  return clash;
}

function slackOf(entries: Entries, entry: number): number {
  return entries.marks(entry) & UNREAD ? MAX_PADDING : 0;
}

/** Compares a file with every log of its day, a chunk at a time, in memory that does not grow with the file. */
export class Comparison {
  private readonly tallies = new Map<Log, Match & { documents: Set<string> }>();

  constructor(private readonly ledger: DayLedger) {}

  /** The logs that have at least one record equal to one of the file's. */
  get matches(): Match[] {
    return [...this.tallies.values()].filter((match) => match.equal > 0);
  }

  clashesWith(log: Log): boolean {
    return this.tallies.get(log)?.clash === true;
  }

  /** `also` is a log whose clashes matter even if none of its records is equal. */
  async add(chunk: Chunk, also?: Log): Promise<void> {
    if (chunk.count === 0) return;
    const reach = reachOf(chunk);
    await this.ledger.load(...reach);
    const logs = this.resembling(chunk);
    // A log with nothing equal so far may have something in a later chunk, and this chunk may hold its only clash.
    const suspects = chunk.tail ? this.matches.map((match) => match.log) : this.ledger.logs;
    for (const log of also ? [also, ...suspects] : suspects) if (!this.clashesWith(log)) logs.add(log);

    const pairs = new Int32Array(chunk.count);
    for (const log of logs) {
      const entries = this.ledger.entries(log, ...reach);
      if (entries.count === 0) continue;
      const tally = this.tallies.get(log) ?? { log, equal: 0, clash: false, strong: false, documents: new Set() };
      this.tallies.set(log, tally);
      if (pairUp(chunk, entries, pairs)) tally.clash = true;
      for (let index = 0; index < chunk.count; index++) {
        if (pairs[index] < 0 || entries.marks(pairs[index]) & UNREAD) continue;
        tally.equal++;
        tally.strong ||= tally.documents.add(documentOf(chunk, index)).size >= STRONG_DOCUMENTS;
      }
    }
  }

  private resembling(chunk: Chunk): Set<Log> {
    const logs = new Set<Log>();
    const keys = new Int32Array(chunk.count);
    for (let from = 0, to = 0; from < chunk.count; from = to) {
      const number = segmentOf(chunk.base + chunk.starts[from]);
      for (; to < chunk.count && segmentOf(chunk.base + chunk.starts[to]) === number; to++) {
        keys[to] = entryKey(chunk.base + chunk.starts[to], chunk.checksums[to]);
      }
      this.ledger.page(number).findLogs(keys.subarray(from, to), logs);
    }
    return logs;
  }
}

/** The document field alone: a probe that asks ten sites for `default.aspx` names one document. */
function documentOf({ bytes, view, starts, layout }: Chunk, index: number): string {
  const block = starts[index] - blockDistance(layout);
  const from = starts[index] + ANCHOR_BYTES + fieldLength(view, block, 0) + fieldLength(view, block, 1) + 2;
  return bytes.toString('latin1', from, from + fieldLength(view, block, 2));
}
