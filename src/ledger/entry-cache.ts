import { type Chunk, offsetOf } from '../model/chunk.js';
import type { Log } from '../model/log.js';
import type { Session } from '../store/database.js';
import type { StoredSegment } from '../store/queries/logs.js';
import type { Statement } from '../store/statement.js';
import type { LedgerChanges } from './changes.js';
import { Entries, entryKey, type Segment, segmentFromBytes, segmentOf } from './entries.js';
import { Page } from './page.js';

/** Holds the entries of two to four million hits. Past it, the far ends of a day's logs are read again as needed. */
const CACHE_BYTES = 64 * 2 ** 20;
const SEGMENTS_AHEAD = 512;

/** From one offset to another. */
export type Range = [from: number, to: number];

/** Gives the changes that the database may not have yet, oldest first. */
export type Uncommitted = () => LedgerChanges[];

/** The entries of some logs, as they will be once the changes in hand are committed. It reads them as they are needed. */
export class EntryCache {
  protected readonly pages = new Map<number, Page>();

  /** `query` gives the logs' segments whose numbers are from `first` to `last`. */
  constructor(
    protected readonly db: Session,
    readonly logs: Log[],
    private readonly query: (first: number, last: number) => Statement<StoredSegment>,
    protected readonly uncommitted: Uncommitted,
  ) {}

  /** Makes the entries that start between two offsets available to the other methods, until the next call. */
  async load(from: number, to: number): Promise<void> {
    const [first, last] = [segmentOf(Math.max(0, from)), segmentOf(to)];
    const missing = new Map<number, Page>();
    const want = (number: number): void => {
      if (!this.pages.has(number)) missing.set(number, new Page(number));
    };
    for (let number = first; number <= last; number++) want(number);
    if (missing.size === 0) return;
    // A query costs much more than a segment does, and a file that goes on will need the next ones.
    const longer = this.logs.filter((log) => segmentOf(log.last_offset) > last);
    const end = longer.reduce((most, log) => Math.max(most, segmentOf(log.last_offset)), last);
    for (let number = last + 1; number <= Math.min(end, last + SEGMENTS_AHEAD / longer.length); number++) want(number);

    this.trim(first, last);
    // Taken before the read: a commit that ends during it is then seen in one place or both, never in neither.
    const uncommitted = this.uncommitted();
    const numbers = [...missing.keys()];
    if (this.logs.some((log) => log.file_id !== 0 && segmentOf(log.last_offset) >= numbers[0])) {
      const rows = await this.db.rows(this.query(numbers[0], numbers[numbers.length - 1]));
      const byId = new Map(this.logs.map((log) => [log.file_id, log]));
      for (const { file_id, segment_no, entries } of rows) {
        const log = byId.get(file_id);
        if (log) missing.get(segment_no)?.set(log, segmentFromBytes(entries));
      }
    }
    for (const changes of uncommitted) {
      for (const log of this.logs) {
        for (const [number, segment] of changes.segments.get(log) ?? []) missing.get(number)?.set(log, segment);
      }
    }
    for (const [number, page] of missing) this.pages.set(number, page);
  }

  /** A log's entries in the segments that hold these offsets. */
  entries(log: Log, from: number, to: number): Entries {
    const segments: [number, Segment][] = [];
    for (let number = segmentOf(Math.max(0, from)); number <= segmentOf(to); number++) {
      const segment = this.page(number).segments.get(log);
      if (segment) segments.push([number, segment]);
    }
    return Entries.of(segments);
  }

  /** The logs that may have one of the chunk's records, so that a file is not compared with all the others. */
  similarLogs(chunk: Chunk, server: string | undefined): Set<Log> {
    const logs = new Set<Log>();
    const keys = new Int32Array(chunk.count);
    for (let from = 0, to = 0; from < chunk.count; from = to) {
      const number = segmentOf(offsetOf(chunk, from));
      for (; to < chunk.count && segmentOf(offsetOf(chunk, to)) === number; to++) {
        keys[to] = entryKey(offsetOf(chunk, to), chunk.checksums[to]);
      }
      for (const log of this.page(number).similarLogs(keys.subarray(from, to), server)) logs.add(log);
    }
    return logs;
  }

  protected page(number: number): Page {
    const page = this.pages.get(number);
    if (!page) throw new Error(`Segment ${number} was used before it was loaded.`);
    return page;
  }

  /** Every file is read from its start, so the low segments are the ones to keep. */
  private trim(first: number, last: number): void {
    let bytes = 0;
    for (const [number, page] of [...this.pages].sort((a, b) => a[0] - b[0])) {
      bytes += page.bytes;
      if (bytes > CACHE_BYTES && (number < first || number > last)) this.pages.delete(number);
    }
  }
}
