import type { Log } from '../model/log.js';
import type { StoredLayout } from '../model/log-format.js';
import { AFTER_HEADER, type Entries } from './entries.js';
import type { EntryCache, Range } from './entry-cache.js';

/**
 * A hole is a stretch of a log for which the ledger has no record. This finds the holes inside a damaged span.
 *
 * Say records lie at 350, 700 and 1050, and one file is damaged from 650 to 1350. That span is one hole. Then a second
 * copy brings the record at 700, and the hole shrinks to the part from 1000 on. A third brings the one at 1050. No hole
 * is left, so the span is filled. The few bytes of header and padding between two records are never a hole.
 */
export class Holes {
  private constructor(
    private readonly entries: Entries[],
    private readonly layout: StoredLayout,
  ) {}

  /** Ready for any span between these offsets. It sees the logs as they are now, and not their later changes. */
  static async load(cache: EntryCache, logs: Log[], layout: StoredLayout, [from, to]: Range): Promise<Holes> {
    const lastOffset = Math.max(...logs.map((log) => log.last_offset));
    const range: Range = [from - layout.longestRecord, Math.min(to + layout.longestRecord, lastOffset)];
    await cache.load(...range);
    return new Holes(
      logs.map((log) => cache.entries(log, ...range)),
      layout,
    );
  }

  in([from, to]: Range): Range[] {
    const { headerBytes, paddingBytes } = this.layout;
    const longestGap = headerBytes + paddingBytes;
    const records: Range[] = [];
    for (const entries of this.entries) {
      let index = Math.max(0, entries.indexFrom(from) - 1);
      for (; index < entries.count; index++) {
        // Of several logs, another may have the record before the header.
        const joins = (entries.marks(index) & AFTER_HEADER) !== 0 && this.entries.length === 1;
        const start = joins ? (index > 0 ? entries.end(index - 1) : 0) : entries.offset(index);
        if (start > to + longestGap) break;
        if (entries.end(index) > from) records.push([start, entries.end(index)]);
      }
    }
    const holes: Range[] = [];
    let covered = from;
    for (const [start, end] of records.sort((a, b) => a[0] - b[0])) {
      if (covered > from && to - covered <= paddingBytes) break;
      if (start - covered > longestGap) holes.push([covered, Math.min(start, to)]);
      covered = Math.max(covered, end);
    }
    if (to - covered > (covered > from ? paddingBytes : 0)) holes.push([covered, to]);
    return holes;
  }
}
