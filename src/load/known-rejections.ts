import type { Span } from '../formats/wss/decoder.js';
import { MAX_HEADER_BYTES, MAX_PADDING } from '../formats/wss/layout.js';
import type { DayLedger } from '../ledger/day-ledger.js';
import { Holes, type Range } from '../ledger/holes.js';
import type { Log } from '../ledger/log.js';
import { holdsFile, isSpan, type Rejection } from '../ledger/rejection.js';

/** A hole runs from one record's end to the next one's site GUID, and a span only between their headers. */
const SLACK = MAX_HEADER_BYTES + MAX_PADDING;

/** What the ledger already says about the faults in one stretch of a file. */
export class KnownRejections {
  private readonly records = new Map<number, Rejection[]>();
  private readonly spans: Rejection[];
  /** For each of `spans`, the furthest end among it and those before it. */
  private readonly reach: number[] = [];

  private constructor(
    readonly all: Rejection[],
    private readonly holes: Holes | undefined,
  ) {
    this.spans = all.filter(isSpan).sort((a, b) => a.span_start - b.span_start);
    for (const span of this.spans) this.reach.push(Math.max(span.span_end, this.reach.at(-1) ?? 0));
    for (const record of all.filter((rejection) => !isSpan(rejection))) {
      this.records.set(record.file_offset, [...(this.records.get(record.file_offset) ?? []), record]);
    }
  }

  /** `rejecting` are those of the file's logs that had a rejection when it was opened. */
  static async load(
    ledger: DayLedger,
    logs: Log[],
    rejecting: Log[],
    range: Range,
    spans: Span[],
  ): Promise<KnownRejections> {
    const all: Rejection[][] = [];
    for (const log of rejecting) all.push(await ledger.rejections(log, ...range));
    const holes = logs.length > 0 && spans.length > 0 ? await Holes.load(ledger, logs, range) : undefined;
    return new KnownRejections(all.flat(), holes);
  }

  ofRecord(log: Log, offset: number): Rejection | undefined {
    return this.records.get(offset)?.find((rejection) => rejection.log === log);
  }

  /** Whether the logs have a record at every place of the span. */
  isFilled({ start, end }: Span): boolean {
    return this.holes?.in([start, end]).length === 0;
  }

  /** `stored`: the queue has it. `filled`: another file has brought all its records. */
  judge({ start, end }: Span): 'new' | 'stored' | 'filled' {
    const holes = this.holes?.in([start, end]) ?? [[start, end]];
    if (holes.length === 0) return this.overlapping(start, end).length > 0 ? 'stored' : 'filled';
    const isStored = ([from, to]: Range): boolean =>
      this.overlapping(from, to).some(
        (span) =>
          span.state !== 'filled' &&
          span.span_start <= from + MAX_PADDING &&
          span.span_end >= (to < end ? to - SLACK : to),
      );
    return holes.every(isStored) ? 'stored' : 'new';
  }

  /** The unsettled rejections that a new span takes the place of. */
  inside({ start, end }: Span): Rejection[] {
    const within = (span: Rejection): boolean => span.span_start >= start - MAX_PADDING && span.span_end <= end;
    return this.overlapping(start, end).filter((span) => holdsFile(span) && within(span));
  }

  private overlapping(from: number, to: number): Rejection[] {
    let [low, high] = [0, this.spans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.reach[middle] <= from) low = middle + 1;
      else high = middle;
    }
    const found: Rejection[] = [];
    for (let at = low; at < this.spans.length && this.spans[at].span_start < to; at++) {
      if (this.spans[at].span_end > from) found.push(this.spans[at]);
    }
    return found;
  }
}
