import type { Span } from '../model/chunk.js';
import type { Log } from '../model/log.js';
import type { StoredLayout } from '../model/log-format.js';
import { isSpan, isUnsettled, type Rejection } from '../model/rejection.js';
import type { DayLedger } from './day-ledger.js';
import type { Range } from './entry-cache.js';
import { Holes } from './holes.js';

/** What the ledger already says about the faults in one stretch of a file, so that none is stored or counted twice. */
export class KnownRejections {
  private readonly records = new Map<number, Rejection[]>();
  private readonly spans: Rejection[];
  /** For each of `spans`, the furthest end among it and those before it. It rises, so it can be searched. */
  private readonly furthestEnds: number[] = [];

  private constructor(
    readonly all: Rejection[],
    private readonly holes: Holes | undefined,
    private readonly layout: StoredLayout,
  ) {
    this.spans = all.filter(isSpan).sort((a, b) => a.span_start - b.span_start);
    for (const span of this.spans) this.furthestEnds.push(Math.max(span.span_end, this.furthestEnds.at(-1) ?? 0));
    for (const record of all.filter((rejection) => !isSpan(rejection))) {
      this.records.set(record.file_offset, [...(this.records.get(record.file_offset) ?? []), record]);
    }
  }

  /** `logs` are the file's, and `rejecting` those of them that had a rejection when it was opened. */
  static async load(
    ledger: DayLedger,
    { logs, rejecting }: { logs: Log[]; rejecting: Log[] },
    layout: StoredLayout,
    range: Range,
    spans: Span[],
  ): Promise<KnownRejections> {
    const all: Rejection[][] = [];
    for (const log of rejecting) all.push(await ledger.rejections(log, ...range));
    const holes = logs.length > 0 && spans.length > 0 ? await Holes.load(ledger, logs, layout, range) : undefined;
    return new KnownRejections(all.flat(), holes, layout);
  }

  ofRecord(log: Log, offset: number): Rejection | undefined {
    return this.records.get(offset)?.find((rejection) => rejection.log === log);
  }

  /** Whether the logs have a record at every place of the span. */
  isFilled({ start, end }: Span): boolean {
    return this.holes?.in([start, end]).length === 0;
  }

  /**
   * What a damaged span of the file means, given the holes that its logs still have there.
   *  - `stored`: each hole lies in a span that the queue has, so this is the same loss seen again.
   *  - `filled`: there is no hole, since other copies have brought all its records.
   *  - `new`: some hole is in no stored span. For example, a file was cut inside a record, and has since grown by a
   *    few bytes that still do not complete it.
   */
  judge({ start, end }: Span): 'new' | 'stored' | 'filled' {
    const { headerBytes, paddingBytes } = this.layout;
    const holes = this.holes?.in([start, end]) ?? [[start, end]];
    if (holes.length === 0) return this.overlapping(start, end).length > 0 ? 'stored' : 'filled';
    // A hole runs from one record's last field to the next one's first, and a span only between their headers.
    const isStored = ([from, to]: Range): boolean =>
      this.overlapping(from, to).some(
        (span) =>
          span.state !== 'filled' &&
          span.span_start <= from + paddingBytes &&
          span.span_end >= (to < end ? to - headerBytes - paddingBytes : to),
      );
    return holes.every(isStored) ? 'stored' : 'new';
  }

  /** The unsettled rejections that a new span takes the place of. */
  inside({ start, end }: Span): Rejection[] {
    const within = (span: Rejection): boolean =>
      span.span_start >= start - this.layout.paddingBytes && span.span_end <= end;
    return this.overlapping(start, end).filter((span) => isUnsettled(span) && within(span));
  }

  private overlapping(from: number, to: number): Rejection[] {
    let [low, high] = [0, this.spans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.furthestEnds[middle] <= from) low = middle + 1;
      else high = middle;
    }
    const found: Rejection[] = [];
    for (let at = low; at < this.spans.length && this.spans[at].span_start < to; at++) {
      if (this.spans[at].span_end > from) found.push(this.spans[at]);
    }
    return found;
  }
}
