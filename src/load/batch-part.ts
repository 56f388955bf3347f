import { dayAt } from '../core/day.js';
import type { DayLedger } from '../ledger/day-ledger.js';
import { AFTER_HEADER, Entries, REJECTED, withShift } from '../ledger/entries.js';
import type { Chunk } from '../model/chunk.js';
import type { Log } from '../model/log.js';
import { shifted } from '../model/midnight.js';
import type { Row } from '../model/table.js';
import type { RowCounts } from '../runs/run.js';
import type { Batch } from './batch-writer.js';
import { noRows } from './row-counts.js';

/** What goes to one log. */
interface Additions {
  log: Log;
  entries: Entries;
  /** The first `verbatim` of these are the records whose bytes go to the table as they are. */
  indexes: Uint32Array;
  verbatim: number;
  /** Where the records are dated: their earliest and latest time. */
  earliest: number;
  latest: number;
}

/** What some records of one chunk, all of one day, add to a batch: rows, and an entry for each row or rejected record. */
export class BatchPart {
  readonly counts: RowCounts = noRows();
  private readonly additions = new Map<Log, Additions>();
  private latest: Additions | undefined;

  /** `shift` is how many days after their log's own day the hits are. */
  constructor(
    readonly chunk: Chunk,
    readonly batch: Batch,
    private readonly shift: number,
    private readonly executionId: number,
  ) {}

  /** A record whose bytes go to the table as they are. */
  addVerbatim(log: Log, index: number): void {
    const additions = this.enter(log, index, this.chunk.layout.rowChecksum(this.chunk, index, this.executionId), 0);
    additions.indexes[additions.verbatim++] = index;
    this.counts.inserted++;
  }

  addValues(log: Log, index: number, values: Row, marks: number): void {
    const { base, starts, lengths, layout } = this.chunk;
    const { format } = layout;
    this.enter(log, index, format.checksumOfValues(values, this.executionId), marks);
    this.batch.changes.addRow(
      format.table,
      log,
      format.toRow(values, shifted(log.day, this.shift), base + starts[index]),
    );
    // Strings and their objects weigh several times their bytes.
    this.batch.bytes += lengths[index] * 3;
    this.counts.inserted++;
  }

  addRejected(log: Log, index: number): void {
    this.enter(log, index, 0, REJECTED);
    this.counts.rejected++;
  }

  /** Hands the rest to the batch. Nothing is awaited between the first record and this, so no batch has half a part. */
  close(ledger: DayLedger, encoding: string): void {
    const { batch, chunk } = this;
    for (const { log, entries, indexes, verbatim, earliest, latest } of this.additions.values()) {
      ledger.noteEncoding(log, encoding);
      if (chunk.times) ledger.noteDays(log, dayAt(earliest), dayAt(latest));
      ledger.put(batch.changes, log, entries);
      if (verbatim === 0) continue;
      batch.blocks.keep(chunk.bytes);
      batch.changes.addRecords(log, chunk, indexes.subarray(0, verbatim), shifted(log.day, this.shift));
    }
    if (this.additions.size > 0) batch.bytes += chunk.bytes.length;
  }

  private enter(log: Log, index: number, rowChecksum: number, marks: number): Additions {
    const { base, starts, lengths, checksums, count, times, afterHeader } = this.chunk;
    if (this.latest?.log !== log) {
      const room = count - index;
      this.latest = this.additions.get(log) ?? {
        log,
        entries: new Entries(room),
        indexes: new Uint32Array(room),
        verbatim: 0,
        earliest: Infinity,
        latest: -Infinity,
      };
      this.additions.set(log, this.latest);
    }
    const offset = base + starts[index];
    const allMarks = afterHeader?.has(index) ? marks | AFTER_HEADER : marks;
    this.latest.entries.push(offset, lengths[index], checksums[index], rowChecksum, withShift(allMarks, this.shift));
    if (times) {
      this.latest.earliest = Math.min(this.latest.earliest, times[index]);
      this.latest.latest = Math.max(this.latest.latest, times[index]);
    }
    return this.latest;
  }
}
