import type { Day } from '../core/day.js';
import type { Chunk } from '../formats/wss/decoder.js';
import type { Hit } from '../formats/wss/hit.js';
import { LedgerChanges } from '../ledger/changes.js';
import type { Log } from '../ledger/log.js';
import type { RowCounts } from '../runs/run.js';
import type { LoadContext } from './context.js';
import { LegacyRows } from './legacy.js';
import { addRows, noRows } from './summary.js';

/** Two batches are in memory at once: one being decoded and one being written. */
const MOST_BYTES = 104 * 2 ** 20;
const MOST_FILES = 2000;
const MOST_REJECTIONS = 10_000;
/** On a slow share, this bounds the work that a kill wastes and the time that a day stays locked. */
const MOST_MILLISECONDS = 10_000;

/** What one transaction writes. It may span files and days. */
export class Batch {
  readonly ledger = new LedgerChanges();
  readonly parts: { chunk: Chunk; indexes: Uint32Array; log: Log }[] = [];
  readonly rows: { hit: Hit; log: Log }[] = [];
  readonly counts: RowCounts = noRows();
  /** Called in order once it is committed, with the times between which it was written. */
  readonly onCommit: ((start: number, end: number) => void)[] = [];
  /** Days that have rows or rejections from an earlier batch or run, of a file that this batch ends. */
  readonly loadedDays = new Set<Day>();
  bytes = 0;

  constructor(readonly startTime: number) {}

  get isEmpty(): boolean {
    return this.ledger.isEmpty && this.counts.bounced === 0;
  }
}

/** Commits batches in order, each while the next is being decoded. */
export class Writer {
  batch: Batch;
  readonly legacy: LegacyRows;
  /** The batch being committed, or the one whose commit failed and may have happened all the same. */
  private writing: Batch | undefined;
  private written: Promise<void> = Promise.resolve();
  private committed = 0;
  /** In a dry run nothing reaches the database, so the day's changes stay here. */
  private rehearsed: LedgerChanges[] = [];

  constructor(private readonly context: LoadContext) {
    this.batch = new Batch(context.host.clock.now());
    this.legacy = new LegacyRows(context);
  }

  get batches(): number {
    return this.committed;
  }

  /** How many more hits the batch takes. */
  get room(): number {
    return this.context.db.batchRows - this.batch.counts.inserted;
  }

  /** The ledger changes that the database may not have yet, oldest first. */
  readonly unwritten = (): LedgerChanges[] => [
    ...this.rehearsed,
    ...(this.writing ? [this.writing.ledger] : []),
    this.batch.ledger,
  ];

  beginDay(): void {
    this.rehearsed = [];
  }

  async commitIfFull(): Promise<void> {
    const { ledger, bytes, startTime } = this.batch;
    const full =
      this.room <= 0 ||
      bytes >= MOST_BYTES ||
      ledger.files.size >= MOST_FILES ||
      ledger.rejections.length >= MOST_REJECTIONS ||
      this.context.host.clock.now() - startTime >= MOST_MILLISECONDS;
    if (full) await this.send();
  }

  /** Commits everything, and waits for that. */
  async finish(): Promise<void> {
    await this.send();
    await this.written;
  }

  /** Waits until nothing is being written, and drops what was not sent. */
  async abandon(): Promise<void> {
    await this.written.catch(() => undefined);
    this.written = Promise.resolve();
    this.batch = new Batch(this.context.host.clock.now());
  }

  /** After a failed commit, asks the database whether it happened, and counts it if so. */
  async settleDoubt(): Promise<void> {
    const { db, run, host } = this.context;
    const { writing } = this;
    if (!writing) return;
    const batches = await db.transaction((session) => run.committedBatches(session));
    this.writing = undefined;
    if (batches === this.committed) return;
    this.committed = batches;
    this.acknowledge(writing, host.clock.now());
  }

  private async send(): Promise<void> {
    await this.written;
    const { batch } = this;
    this.batch = new Batch(this.context.host.clock.now());
    this.writing = batch;
    this.written = this.commit(batch);
    // Its failure is met at the next `send`.
    this.written.catch(() => undefined);
  }

  private async commit(batch: Batch): Promise<void> {
    const { db, run, host, settings } = this.context;
    const start = host.clock.now();
    // A rejection counts as a row does, since "errors retry" or "errors fix" can make one of it later.
    const rejections = batch.ledger.rejections.map(({ rejection }) => rejection);
    const days = [...batch.parts, ...batch.rows, ...rejections].map(({ log }) => log.day);
    const replacing = this.legacy.toReplace([...days, ...batch.loadedDays]);
    batch.onCommit.unshift(() => this.legacy.replaced(replacing));
    if (settings.dryRun) {
      for (const stored of batch.ledger.rejections) stored.detail = { ...stored.detail, raw_bytes: Buffer.alloc(0) };
      this.rehearsed.push(batch.ledger);
    } else if (!batch.isEmpty) {
      if (batch.ledger.needsIds) await db.transaction((session) => batch.ledger.takeIds(session));
      // Rows, ledger and counts are one transaction. If the process dies before its end, none of them exists.
      await db.transaction(async (session) => {
        await this.legacy.replace(session, replacing);
        await session.insertHits({
          executionId: run.id,
          parts: batch.parts.splice(0).map(({ log, ...part }) => ({ ...part, fileId: log.file_id, day: log.day })),
          rows: batch.rows.map(({ hit, log }) => ({ ...hit, file_id: log.file_id })),
        });
        await batch.ledger.write(session, run.id);
        await run.count(session, batch.counts);
      });
      this.committed++;
    }
    this.writing = undefined;
    this.acknowledge(batch, start);
    await run.flush();
  }

  private acknowledge(batch: Batch, start: number): void {
    addRows(this.context.tally.rows, batch.counts);
    const end = this.context.host.clock.now();
    for (const callback of batch.onCommit) callback(start, end);
  }
}
