import { counted } from '../core/text.js';
import type { FileProgress, FileRow, FileState } from '../ledger/files.js';
import type { Log } from '../ledger/log.js';
import type { Rejection, RejectionDetail } from '../ledger/rejection.js';
import type { Step } from '../runs/logging/step.js';
import type { RowCounts } from '../runs/run.js';
import type { LoadContext } from './context.js';
import { type FilePlan, SKIPPED, settingsWhenFailed } from './plan.js';
import { addRows, noRows, rowsRead } from './summary.js';

const MOST_REPORTED = 10;

/** What reading a file came to. */
export interface Outcome {
  state: Exclude<FileState, 'archived' | 'deleted' | 'gone'>;
  /** Why it is not loaded, or why a loaded one is kept. */
  reason?: string;
  /** Empty when it must be read again whatever happens. */
  stamp: string;
  size: number;
  provisional?: boolean;
  /** Its logs, the best match first. */
  logs?: Log[];
  progress?: Omit<FileProgress, 'new_hits_time'>;
  trailingZeros?: number;
}

/** One file's turn in a run, and what the log says of it. It hears of rows and outcomes once they are committed. */
export class Job {
  readonly rows: RowCounts = noRows();
  /** Records before this offset are counted. A second try after a lost connection does not count them again. */
  countedTo = 0;
  /** Its logs, once they are known: the best match first. */
  logs: Log[] = [];
  /** Set once its last batch is committed. */
  outcome: Outcome | undefined;
  /** Its row in the ledger, from then on. */
  row: FileRow | undefined;
  /** When it was first seen as it was read. */
  seenAt: number;
  private loadStep: Step | undefined;
  private writtenAt: number | undefined;
  private rejections = 0;

  constructor(
    readonly plan: FilePlan,
    readonly pass: number,
    readonly progress: FileProgress | undefined,
    private readonly context: LoadContext,
    private readonly container: Step,
  ) {
    this.seenAt = container.startTime;
  }

  get path(): string {
    return this.plan.file.path;
  }

  /** Begins at first use, so that a file with no news leaves no trace. */
  get step(): Step {
    this.loadStep ??= this.container.begin('Load', this.pass);
    return this.loadStep;
  }

  /** It is being checked before its retirement, and is expected to bring nothing. */
  get isQuiet(): boolean {
    return this.plan.action === 'recheck' && this.loadStep === undefined;
  }

  diagnose(message: string): void {
    (this.loadStep ?? this.container).emit('Diagnostic', `${this.path}: ${message}`);
  }

  count(rows: RowCounts, to: number, writeStart: number, writeEnd: number): void {
    addRows(this.rows, rows);
    this.countedTo = Math.max(this.countedTo, to);
    if (rowsRead(rows) === 0) return;
    this.writtenAt = writeEnd;
    this.step.phase('UsageLog', 'ProcessInput', writeStart, writeEnd);
    this.step.rowsSent('Read', 'Decode', rowsRead(rows));
    this.step.rowsSent('Decode', 'UsageLog', rows.inserted);
    if (rows.rejected > 0) this.step.rowsSent('Decode', 'Errors', rows.rejected);
  }

  report({ error_id, file_offset, code, state }: Rejection, { column_name, message }: RejectionDetail): void {
    if (++this.rejections > MOST_REPORTED) return;
    const context = { path: this.path, file_offset, code, error_id, ...(column_name ? { column: column_name } : {}) };
    const text = `${this.path}, offset ${file_offset}: ${message}`;
    if (state === 'open') this.step.emit('OnError', text, { context });
    else this.step.emit('OnWarning', `Ignored in ${text}`, { context });
  }

  toRow(outcome: Outcome, hasNewHits: boolean): FileRow {
    const { plan, progress } = this;
    const loaded = outcome.state === 'loaded';
    // A file that was loaded before keeps its log and day, which is how a load under another day is noticed.
    const earlier = outcome.logs?.length || plan.known?.file_id == null || loaded ? undefined : plan.known;
    return {
      path: this.path,
      day: earlier?.day ?? plan.place.day ?? null,
      server: plan.file.source.server ?? null,
      state: outcome.state,
      reason: outcome.reason ?? null,
      file_id: earlier?.file_id ?? null,
      size: outcome.size,
      stamp: outcome.stamp,
      settings: loaded || outcome.state === 'skipped' ? plan.settings : settingsWhenFailed(plan),
      provisional: outcome.provisional ?? false,
      trailing_zeros: outcome.trailingZeros ?? 0,
      archive_path: null,
      new_hits_time: hasNewHits ? new Date(this.context.host.clock.now()) : (progress?.new_hits_time ?? null),
      ...(outcome.progress ?? { row_count: 0, first_offset: null, last_offset: null }),
    };
  }

  finish(outcome: Outcome, row: FileRow): void {
    const { tally } = this.context;
    this.outcome = outcome;
    this.row = row;
    if (this.rejections > MOST_REPORTED) {
      const more = counted(this.rejections - MOST_REPORTED, 'more rejection');
      this.step.emit('OnWarning', `${this.path}: ${more}. "moss-etl errors list --all" has them.`);
    }
    if (outcome.state === 'loaded') {
      this.finishLoaded();
    } else if (outcome.state === 'skipped' || outcome.state === 'dismissed') {
      const reason = outcome.state === 'dismissed' ? SKIPPED.dismissed : (outcome.reason ?? outcome.state);
      tally.skip(reason);
      this.container.emit('OnInformation', `${this.path}: skipped, ${reason}.`);
      this.loadStep?.end('success');
    } else {
      reportFailure(this.context, this.step, this.path, outcome.state, outcome.reason ?? '');
      this.step.emit('OnTaskFailed', '');
      this.step.end('failure');
    }
  }

  private finishLoaded(): void {
    const { tally, settings } = this.context;
    if (this.isQuiet) {
      tally.files.unchanged++;
      return;
    }
    const { inserted, bounced, rejected } = this.rows;
    tally.files.loaded++;
    const counts = `${inserted} new, ${bounced} bounced, ${rejected} rejected`;
    if (settings.dryRun) tally.planned.push(`load ${this.path}: ${counts}`);
    this.step.emit('OnInformation', `${this.path}: ${counts}.`);
    // People parse this text, so it is SSIS's to the letter.
    const subcomponent = 'SSIS.Pipeline';
    this.step.emit('OnInformation', `Load:Information: "UsageLog" wrote ${inserted} rows.`, { subcomponent });
    const now = this.context.host.clock.now();
    this.step.phase('UsageLog', 'PostExecute', this.writtenAt ?? now, now);
    this.step.end(rejected > 0 ? 'completed' : 'success');
  }
}

export function reportFailure({ tally }: LoadContext, step: Step, path: string, state: string, reason: string): void {
  tally.files.failed++;
  step.emit('OnError', `${path} ${state === 'set aside' ? 'is set aside' : 'failed'}. ${reason}`, {
    context: { path },
  });
}
