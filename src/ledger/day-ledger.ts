import type { Day } from '../core/day.js';
import type { Session } from '../store/database.js';
import { query } from '../store/sql.js';
import type { LedgerChanges } from './changes.js';
import { Entries, entryCount, mergeSegments, type Segment, segmentFromBytes, segmentOf } from './entries.js';
import type { Log } from './log.js';
import { Page } from './page.js';
import type { Rejection, RejectionDetail, RejectionState } from './rejection.js';

/** Holds the entries of two to four million hits. Past it, the far ends of a day's logs are read again as needed. */
const CACHE_BYTES = 64 * 2 ** 20;
const SEGMENTS_AHEAD = 512;

/** One day's ledger as it will be once the changes in hand are committed. Open it while holding `dayLock(day)`. */
export class DayLedger {
  private readonly pages = new Map<number, Page>();
  /** The segment last written, which lets a new log grow with no page read. */
  private newest: { log: Log; number: number; segment: Segment } | undefined;

  /** `unwritten` gives the changes that the database may not have yet, oldest first. */
  constructor(
    private readonly db: Session,
    readonly day: Day,
    readonly logs: Log[],
    private readonly unwritten: () => LedgerChanges[] = () => [],
  ) {}

  static async read(db: Session, day: Day, unwritten?: () => LedgerChanges[]): Promise<DayLedger> {
    return new DayLedger(db, day, await db.rows<Log>(query('logs-of-day'), { day }), unwritten);
  }

  /** Makes the entries that start between two offsets available to `entries`, `page` and `put`, until the next call. */
  async load(from: number, to: number): Promise<void> {
    const [first, last] = [segmentOf(Math.max(0, from)), segmentOf(to)];
    const missing = new Map<number, Page>();
    for (let number = first; number <= last; number++) if (!this.pages.has(number)) missing.set(number, new Page());
    if (missing.size === 0) return;
    // A query costs much more than a segment does, and a file that goes on will need the next ones.
    const longer = this.logs.filter((log) => segmentOf(log.last_offset) > last);
    const end = longer.reduce((most, log) => Math.max(most, segmentOf(log.last_offset)), last);
    for (let number = last + 1; number <= Math.min(end, last + SEGMENTS_AHEAD / longer.length); number++) {
      if (!this.pages.has(number)) missing.set(number, new Page());
    }

    this.trim(first, last);
    // Taken before the read: a commit that ends during it is then seen in one place or both, never in neither.
    const unwritten = this.unwritten();
    const numbers = [...missing.keys()];
    if (this.logs.some((log) => log.file_id !== 0 && segmentOf(log.last_offset) >= numbers[0])) {
      type Stored = { file_id: number; segment_no: number; entries: Buffer };
      const range = { day: this.day, first: numbers[0], last: numbers[numbers.length - 1] };
      const rows = await this.db.rows<Stored>(query('segments-of-day'), range);
      const byId = new Map(this.logs.map((log) => [log.file_id, log]));
      for (const { file_id, segment_no, entries } of rows) {
        const log = byId.get(file_id);
        if (log) missing.get(segment_no)?.set(log, segmentFromBytes(entries));
      }
    }
    for (const changes of unwritten) {
      for (const [log, segments] of changes.segments) {
        if (log.day === this.day) for (const [number, segment] of segments) missing.get(number)?.set(log, segment);
      }
    }
    for (const [number, page] of missing) this.pages.set(number, page);
  }

  page(number: number): Page {
    const page = this.pages.get(number);
    if (!page) throw new Error(`Segment ${number} of ${this.day} is not loaded.`);
    return page;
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

  /** Adds entries to a log, in place of any at the same offsets, and saves the log. The caller keeps its row counts. */
  put(changes: LedgerChanges, log: Log, entries: Entries): void {
    for (const [number, added] of entries.segments()) {
      const old = this.segmentToChange(log, number);
      const segment = old ? mergeSegments(old, added) : added;
      this.pages.get(number)?.set(log, segment);
      this.newest = { log, number, segment };
      log.record_count += entryCount(segment) - (old ? entryCount(old) : 0);
      changes.saveSegment(log, number, segment);
    }
    if (entries.count > 0) log.last_offset = Math.max(log.last_offset, entries.offset(entries.count - 1));
    changes.saveLog(log);
  }

  reject(changes: LedgerChanges, rejection: Rejection, detail: RejectionDetail): void {
    rejection.log.rejection_count++;
    changes.rejections.push({ rejection, state: rejection.state, detail });
    changes.saveLog(rejection.log);
  }

  close(changes: LedgerChanges, rejection: Rejection, state: RejectionState): void {
    rejection.state = state;
    changes.closings.push({ rejection, state });
  }

  /** A log's rejections that overlap these offsets. */
  async rejections(log: Log, from: number, to: number): Promise<Rejection[]> {
    const unwritten = this.unwritten().flatMap((changes) => [...changes.rejections, ...changes.closings]);
    const range = { file_id: log.file_id, from_offset: from, to_offset: to };
    const stored = log.file_id === 0 ? [] : await this.db.rows<Rejection>(query('rejections-in-range'), range);
    const found = new Map<number | Rejection, Rejection>(stored.map((row) => [row.error_id, { ...row, log }]));
    for (const { rejection } of unwritten) {
      const overlaps = rejection.log === log && rejection.span_end > from && rejection.span_start < to;
      if (overlaps) found.set(rejection.error_id || rejection, rejection);
    }
    return [...found.values()];
  }

  private segmentToChange(log: Log, number: number): Segment | undefined {
    if (log.record_count === 0 || number > segmentOf(log.last_offset)) return undefined;
    if (this.newest?.log === log && this.newest.number === number) return this.newest.segment;
    return this.page(number).segments.get(log);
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
