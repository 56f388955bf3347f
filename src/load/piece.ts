import { checksumOfRow, rowChecksum } from '../formats/wss/checksum.js';
import type { Chunk } from '../formats/wss/decoder.js';
import { type RecordValues, toHit } from '../formats/wss/hit.js';
import { blockDistance } from '../formats/wss/layout.js';
import { flagsByte } from '../formats/wss/record.js';
import type { DayLedger } from '../ledger/day-ledger.js';
import { Entries, REJECTED } from '../ledger/entries.js';
import type { Log } from '../ledger/log.js';
import type { RowCounts } from '../runs/run.js';
import { noRows } from './summary.js';
import type { Batch } from './writer.js';

/** What one chunk adds to one batch: rows, and for each row or rejected record its ledger entry. */
export class Piece {
  readonly counts: RowCounts = noRows();
  private readonly shares = new Map<Log, Share>();
  private lastShare: Share | undefined;

  constructor(
    private readonly chunk: Chunk,
    readonly batch: Batch,
    private readonly executionId: number,
  ) {}

  /** A record whose bytes go to the table as they are. */
  addBytes(log: Log, index: number): void {
    const { view, starts, layout, checksums } = this.chunk;
    const flags = flagsByte(view, starts[index] - blockDistance(layout), layout.blockAt);
    const share = this.enter(log, index, rowChecksum(checksums[index], flags, this.executionId), 0);
    share.indexes[share.asBytes++] = index;
    this.countRow(log);
  }

  addValues(log: Log, index: number, values: RecordValues, marks: number): void {
    this.enter(log, index, checksumOfRow(values, this.executionId), marks);
    this.batch.rows.push({ hit: toHit(values, log.day, this.chunk.base + this.chunk.starts[index]), log });
    // Strings and their objects weigh several times their bytes.
    this.batch.bytes += this.chunk.lengths[index] * 3;
    this.countRow(log);
  }

  addRejected(log: Log, index: number): void {
    this.enter(log, index, 0, REJECTED);
  }

  /** Hands everything to the batch. No other code runs between the first record and this, so a batch is never torn. */
  close(ledger: DayLedger): void {
    const { batch, chunk } = this;
    for (const { log, entries, indexes, asBytes } of this.shares.values()) {
      ledger.put(batch.ledger, log, entries);
      if (asBytes > 0) batch.parts.push({ chunk, indexes: indexes.subarray(0, asBytes), log });
    }
    if (this.shares.size > 0 || chunk.spans.length > 0) batch.bytes += chunk.bytes.length;
  }

  private countRow(log: Log): void {
    log.row_count++;
    this.counts.inserted++;
  }

  private enter(log: Log, index: number, checksum: number, marks: number): Share {
    const { base, starts, lengths, checksums, count } = this.chunk;
    if (this.lastShare?.log !== log) {
      const room = count - index;
      this.lastShare = this.shares.get(log) ?? {
        log,
        entries: new Entries(room),
        indexes: new Uint32Array(room),
        asBytes: 0,
      };
      this.shares.set(log, this.lastShare);
    }
    this.lastShare.entries.push(base + starts[index], lengths[index], checksums[index], checksum, marks);
    return this.lastShare;
  }
}

interface Share {
  log: Log;
  entries: Entries;
  indexes: Uint32Array;
  asBytes: number;
}
