import { counted } from '../core/text.js';
import type { Chunk, Span } from '../formats/wss/decoder.js';
import { pairUp, reachOf } from '../ledger/compare.js';
import type { DayLedger } from '../ledger/day-ledger.js';
import { ALTERED, REJECTED } from '../ledger/entries.js';
import { Holes, type Range } from '../ledger/holes.js';
import type { Log } from '../ledger/log.js';
import { holdsFile, isSpan, type Rejection, type RejectionDetail } from '../ledger/rejection.js';
import type { RowCounts } from '../runs/run.js';
import { webApplicationId } from '../source/place.js';
import type { LoadContext } from './context.js';
import type { Job } from './job.js';
import { KnownRejections } from './known-rejections.js';
import { Piece } from './piece.js';
import { TextScreen } from './screen.js';
import { addRows } from './summary.js';
import type { Batch, Writer } from './writer.js';

/** In `holders`: no log has the record, or one has its row. A value from 0 is the log that has it as rejected. */
const NEW = -1;
const HAS_ROW = -2;

export function spanMessage({ code, start, end }: Span): string {
  const bytes = counted(end - start, 'byte');
  return code === 'incomplete'
    ? `The file ends inside a record, after ${bytes} of it. A whole copy of the file would load it.`
    : `A stretch of ${bytes} holds no whole record. A sound copy of the file would fill it.`;
}

/** Takes a file's chunks into batches: loads what its logs lack, bounces the rest, and keeps the error queue true. */
export class Intake {
  /** Why `fail` stopped the file. */
  failure: string | undefined;
  /** How many rejections keep the file from being retired. */
  holds = 0;
  inserted = 0;
  /** The file ends in damage, where its logs have records from another file. */
  endIsBorrowed = false;
  private readonly screen: TextScreen;
  private readonly matched: Log[];
  private readonly rejecting: Log[];

  /** `logs` are those that the file is a state of, the best first. A new log is added to it with its first record. */
  constructor(
    private readonly context: LoadContext,
    private readonly writer: Writer,
    private readonly ledger: DayLedger,
    private readonly job: Job,
    readonly logs: Log[],
    private done: number,
  ) {
    this.screen = new TextScreen(context.settings.codec, context.limits);
    this.matched = [...logs];
    this.rejecting = logs.filter((log) => log.rejection_count > 0);
  }

  async take(chunk: Chunk): Promise<void> {
    const { count, base, starts, lengths, tail } = chunk;
    // While its day is open, the writer may be in the middle of the last record.
    const spans = tail?.span && this.job.plan.dayClosed ? [...chunk.spans, tail.span] : chunk.spans;
    const range: Range = [this.done, tail ? base + chunk.bytes.length : base + starts[count - 1] + lengths[count - 1]];
    const known = await KnownRejections.load(this.ledger, this.matched, this.rejecting, range, spans);
    const holders = await this.holdersOf(chunk);
    this.endIsBorrowed = tail?.span?.code === 'damaged' && known.isFilled(tail.span);

    const cursor = { record: 0, span: 0 };
    do {
      const piece = new Piece(chunk, this.writer.batch, this.context.run.id);
      this.fill(piece, chunk, spans, holders, known, cursor);
      piece.close(this.ledger);
      this.count(piece.batch, piece.counts, cursor.record < count ? base + starts[cursor.record - 1] + 1 : range[1]);
      if (!tail || cursor.record < count) this.noteUnfinished(piece.batch);
      await this.writer.commitIfFull();
    } while (cursor.record < count && !this.failure);

    await this.review(known.all.filter((rejection) => tail !== undefined || rejection.span_end <= range[1]));
    this.done = range[1];
  }

  /** In place of `take`, for a file whose records are all known to have their rows. */
  bounceAll(records: number): void {
    this.count(this.writer.batch, { inserted: 0, bounced: records, rejected: 0 }, Infinity);
  }

  /** Goes on from the cursor until the batch is full. A span always shares a batch with the record after it. */
  private fill(
    piece: Piece,
    chunk: Chunk,
    spans: Span[],
    holders: Int32Array | undefined,
    known: KnownRejections,
    cursor: { record: number; span: number },
  ): void {
    const { room } = this.writer;
    let index = cursor.record;
    for (; index < chunk.count && piece.counts.inserted < room && !this.failure; index++) {
      const offset = chunk.base + chunk.starts[index];
      if (cursor.span < spans.length && spans[cursor.span].start < offset) {
        this.takeSpan(piece, chunk, spans[cursor.span++], known);
        if (this.failure) break;
      }
      const holder = holders ? holders[index] : NEW;
      if (holder === HAS_ROW) this.bounce(piece, offset);
      else if (holder === NEW && this.screen.passes(chunk, index)) piece.addBytes(this.target(chunk), index);
      else this.takeText(piece, chunk, index, this.matched[holder], known);
    }
    cursor.record = index;
    if (index === chunk.count && cursor.span < spans.length && !this.failure) {
      this.takeSpan(piece, chunk, spans[cursor.span++], known);
    }
  }

  /** Ties the path to its log in the first transaction, in case the run dies before the last. */
  private noteUnfinished({ ledger }: Batch): void {
    const { job, logs } = this;
    ledger.saveFile(
      job.toRow({ state: 'loading', stamp: '', size: job.plan.file.size, logs }, this.inserted > 0),
      logs[0],
    );
  }

  private count(batch: Batch, counts: RowCounts, to: number): void {
    // A file that is checked before its retirement has been counted by the run that loaded it.
    if (this.job.isQuiet && this.inserted + counts.inserted + counts.rejected === 0) return;
    this.inserted += counts.inserted;
    addRows(batch.counts, counts);
    batch.onCommit.push((start, end) => this.job.count(counts, to, start, end));
  }

  private async holdersOf(chunk: Chunk): Promise<Int32Array | undefined> {
    if (this.matched.length === 0 || chunk.count === 0) return undefined;
    const reach = reachOf(chunk);
    await this.ledger.load(...reach);
    const holders = new Int32Array(chunk.count).fill(NEW);
    const pairs = new Int32Array(chunk.count);
    this.matched.forEach((log, rank) => {
      const entries = this.ledger.entries(log, ...reach);
      pairUp(chunk, entries, pairs);
      for (let index = 0; index < chunk.count; index++) {
        if (pairs[index] < 0) continue;
        if (!(entries.marks(pairs[index]) & REJECTED)) holders[index] = HAS_ROW;
        else if (holders[index] === NEW) holders[index] = rank;
      }
    });
    return holders;
  }

  private bounce(piece: Piece, offset: number): void {
    if (offset >= this.job.countedTo) piece.counts.bounced++;
  }

  /** A record whose text needs a closer look. `holder` is the log that has rejected it before. */
  private takeText(piece: Piece, chunk: Chunk, index: number, holder: Log | undefined, known: KnownRejections): void {
    const { onError, onTruncation } = this.context.settings;
    const at = chunk.starts[index];
    const offset = chunk.base + at;
    const { values, faults } = this.screen.examine(chunk, at);
    const handlingOf = ({ code }: { code: string }): string => (code === 'encoding' ? onError : onTruncation);
    const fault = faults.find((one) => handlingOf(one) !== 'ignore') ?? faults[0];
    const handling = fault && handlingOf(fault);

    if (holder) {
      const earlier = known.ofRecord(holder, offset);
      const open = earlier !== undefined && holdsFile(earlier);
      if (fault && !(handling === 'ignore' && open)) {
        this.bounce(piece, offset);
        return;
      }
      piece.addValues(holder, index, values, fault ? ALTERED : 0);
      if (open) this.ledger.close(piece.batch.ledger, earlier, fault ? 'ignored' : 'filled');
    } else if (!fault) {
      piece.addValues(this.target(chunk), index, values, 0);
    } else if (handling === 'fail') {
      this.failure = `It was stopped at offset ${offset}, as "fail" asks. ${fault.message}`;
    } else {
      if (handling === 'ignore') {
        piece.addValues(this.target(chunk), index, values, ALTERED);
      } else {
        piece.addRejected(this.target(chunk), index);
        piece.counts.rejected++;
      }
      const raw = chunk.bytes.subarray(Math.max(0, at - chunk.layout.headerBytes), at + chunk.lengths[index]);
      const end = offset + chunk.lengths[index];
      const state = handling === 'ignore' ? 'ignored' : 'open';
      const place = { code: fault.code, offset, start: end - raw.length, end, raw };
      this.reject(piece, chunk, place, state, fault.message, fault.column);
    }
  }

  private takeSpan(piece: Piece, chunk: Chunk, span: Span, known: KnownRejections): void {
    const { onError } = this.context.settings;
    const standing = known.judge(span);
    if (standing !== 'new') {
      // Its bytes are kept all the same: that they are those records is likely, not proven.
      if (standing === 'filled') this.reject(piece, chunk, span, 'filled', spanMessage(span));
      this.bounce(piece, span.start);
    } else if (onError === 'fail') {
      this.failure = `It was stopped at offset ${span.start}, as "fail" asks. ${spanMessage(span)}`;
    } else {
      for (const smaller of known.inside(span)) this.ledger.close(piece.batch.ledger, smaller, 'replaced');
      this.reject(piece, chunk, span, onError === 'ignore' ? 'ignored' : 'open', spanMessage(span));
      piece.counts.rejected++;
    }
  }

  private reject(
    { batch }: Piece,
    chunk: Chunk,
    { code, offset, start, end, raw }: Omit<Span, 'code'> & Pick<Rejection, 'code'>,
    state: Rejection['state'],
    message: string,
    column: string | null = null,
  ): void {
    const log = this.target(chunk);
    const rejection = { error_id: 0, log, file_offset: offset, span_start: start, span_end: end, code, state };
    const detail: RejectionDetail = { path: this.job.path, column_name: column, message, raw_bytes: raw };
    this.ledger.reject(batch.ledger, rejection, detail);
    batch.bytes += raw.length;
    if (!holdsFile(rejection)) return;
    this.holds++;
    batch.onCommit.push(() => this.job.report({ ...rejection, state }, detail));
  }

  /** Closes the earlier spans that the file's logs now have every record of, and counts what stays unsettled. */
  private async review(rejections: Rejection[]): Promise<void> {
    const unsettled = rejections.filter(holdsFile);
    const spans = unsettled.filter(isSpan);
    if (spans.length > 0) {
      const from = spans.reduce((least, span) => Math.min(least, span.span_start), Infinity);
      const to = spans.reduce((most, span) => Math.max(most, span.span_end), 0);
      const holes = await Holes.load(this.ledger, this.logs, [from, to]);
      for (const span of spans) {
        if (holes.in([span.span_start, span.span_end]).length > 0) continue;
        this.ledger.close(this.writer.batch.ledger, span, 'filled');
      }
    }
    this.holds += unsettled.filter(holdsFile).length;
  }

  /** The log that takes what is new. */
  private target({ layout }: Chunk): Log {
    if (this.logs.length === 0) {
      const { file, place } = this.job.plan;
      this.logs.push({
        file_id: 0,
        day: this.ledger.day,
        web_application: webApplicationId(place),
        server: file.source.server ?? null,
        path: file.path,
        wss_version: layout.version,
        header_bytes: layout.headerBytes,
        block_at: layout.blockAt,
        last_offset: 0,
        record_count: 0,
        row_count: 0,
        pruned_count: 0,
        rejection_count: 0,
        execution_id: this.context.run.id,
      });
      this.ledger.logs.push(this.logs[0]);
    }
    return this.logs[0];
  }
}
