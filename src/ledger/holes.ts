import { longestGap, MAX_PADDING, MAX_RECORD_BYTES } from '../formats/wss/layout.js';
import type { DayLedger } from './day-ledger.js';
import type { Entries } from './entries.js';
import type { Log } from './log.js';

/** From one offset up to another. */
export type Range = [number, number];

/** Finds the parts of a span that no record of some logs accounts for. It sees the ledger as it was at `load`. */
export class Holes {
  private constructor(
    private readonly entries: Entries[],
    private readonly gap: number,
  ) {}

  /** Ready for any span between these offsets. */
  static async load(ledger: DayLedger, logs: Log[], [from, to]: Range): Promise<Holes> {
    const reach: Range = [from - MAX_RECORD_BYTES, Math.min(to + MAX_RECORD_BYTES, lastOffset(logs))];
    await ledger.load(...reach);
    const gaps = logs.map((log) => longestGap({ version: log.wss_version, headerBytes: log.header_bytes, blockAt: 0 }));
    return new Holes(
      logs.map((log) => ledger.entries(log, ...reach)),
      Math.max(...gaps),
    );
  }

  in([from, to]: Range): Range[] {
    const records: Range[] = [];
    for (const entries of this.entries) {
      let index = Math.max(0, entries.indexFrom(from) - 1);
      for (; index < entries.count && entries.offset(index) <= to + this.gap; index++) {
        if (entries.end(index) > from) records.push([entries.offset(index), entries.end(index)]);
      }
    }
    const holes: Range[] = [];
    let reached = from;
    for (const [start, end] of records.sort((a, b) => a[0] - b[0])) {
      if (reached >= to) break;
      if (start - reached > this.gap) holes.push([reached, Math.min(start, to)]);
      reached = Math.max(reached, end);
    }
    if (to - reached > (reached > from ? MAX_PADDING : 0)) holes.push([reached, to]);
    return holes;
  }
}

function lastOffset(logs: Log[]): number {
  return Math.max(...logs.map((log) => log.last_offset));
}
