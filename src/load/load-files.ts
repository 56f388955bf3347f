// The container `Files`: each file that must be read, day by day, under that day's lock.
import type { Day } from '../core/day.js';
import { describeError } from '../core/errors.js';
import { retry } from '../core/retry.js';
import { DayLedger } from '../ledger/day-ledger.js';
import { dayLock } from '../ledger/log.js';
import type { Step } from '../runs/logging/step.js';
import { retryPolicyOf } from '../settings/settings.js';
import { ChangedError, UnreadableError } from '../source/log-file.js';
import { query } from '../store/sql.js';
import { type LoadContext, mustStop } from './context.js';
import type { Job, Outcome } from './job.js';
import { loadFile } from './load-file.js';
import { Meter } from './meter.js';
import { SKIPPED } from './plan.js';
import { ReadAhead } from './read-ahead.js';
import { Stopped } from './recognize.js';
import { Writer } from './writer.js';

/** After a lost connection or a deadlock, whatever is not known to be committed is decided again from the ledger. */
export async function loadFiles(context: LoadContext, container: Step, jobs: Job[]): Promise<void> {
  const writer = new Writer(context);
  const meter = new Meter(context, container, jobs);
  const policy = {
    ...retryPolicyOf(context.settings, context.host),
    progress: () => writer.batches,
    onWait: (error: Error) => container.emit('OnWarning', `${describeError(error)} Trying again.`),
  };
  await retry(policy, async () => {
    await writer.settleDoubt();
    const left = jobs.filter((job) => !job.outcome);
    await new Attempt(context, container, writer, meter, left).run();
  });
}

class Attempt {
  private readonly files: ReadAhead;
  private readonly locks = new Set<() => Promise<void>>();
  private readonly releasing: Promise<void>[] = [];
  private loggedDays: Set<Day> | undefined;
  private current: { day: Day | undefined; ledger?: DayLedger; release(): Promise<void> } | undefined;

  constructor(
    private readonly context: LoadContext,
    private readonly container: Step,
    private readonly writer: Writer,
    private readonly meter: Meter,
    private readonly jobs: Job[],
  ) {
    const paths = jobs.map((job) => job.path);
    this.files = new ReadAhead(paths, context.settings.concurrency);
  }

  async run(): Promise<void> {
    try {
      for (const job of this.jobs) {
        if (mustStop(this.context)) break;
        if (!this.current || this.current.day !== job.plan.place.day) await this.enterDay(job.plan.place.day);
        await this.load(job);
        await this.writer.commitIfFull();
      }
      await this.writer.finish();
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      await this.writer.finish();
    } finally {
      await this.writer.abandon();
      await this.files.close();
      await Promise.all([...this.releasing, ...[...this.locks].map((release) => release())]);
    }
  }

  /** Days are locked in rising order, so two loaders never wait for each other. A lock lasts until its last commit. */
  private async enterDay(day: Day | undefined): Promise<void> {
    const { db, settings, host } = this.context;
    const { current, writer } = this;
    if (current) {
      writer.batch.onCommit.push(() => {
        if (this.locks.delete(current.release)) this.releasing.push(current.release());
      });
    }
    const release = settings.dryRun
      ? async (): Promise<void> => undefined
      : await db.lock(dayLock(day), host.signal).catch((error: unknown) => {
          throw host.signal?.aborted ? new Stopped() : error;
        });
    this.locks.add(release);
    writer.beginDay();
    this.current = { day, release, ledger: day ? await this.ledgerOf(day) : undefined };
  }

  /** A query waits for the batch that is being written. Alone with the database, a backfill needs none for a new day. */
  private async ledgerOf(day: Day): Promise<DayLedger> {
    const { db } = this.context;
    if (db.dialect === 'duckdb') {
      this.loggedDays ??= new Set((await db.rows<{ day: Day }>(query('logged-days'))).map((row) => row.day));
      if (!this.loggedDays.has(day)) return new DayLedger(db, day, [], this.writer.unwritten);
    }
    return DayLedger.read(db, day, this.writer.unwritten);
  }

  private async load(job: Job): Promise<void> {
    const { context, writer, meter } = this;
    this.container.emit('OnVariableValueChanged', `CurrentFile = ${job.path}`);
    const pace = (offset: number): void => {
      meter.reach(job, offset, writer.batch);
      if (mustStop(context)) throw new Stopped();
    };
    job.logs = [];
    let outcome: Outcome & { inserted?: number };
    try {
      const file = await this.files.next();
      try {
        if (file.stamp !== job.plan.file.stamp) job.seenAt = context.host.clock.now();
        const result = await loadFile({ context, writer, job, file, ledger: this.current?.ledger, pace });
        outcome = { ...result, stamp: file.stamp, size: file.size };
      } finally {
        await file.close();
      }
    } catch (error) {
      outcome = { ...outcomeOf(error), stamp: '', size: job.plan.file.size, logs: job.logs };
    }

    const { known } = job.plan;
    const failed = outcome.state === 'set aside' || outcome.state === 'failed';
    if (failed && known?.state === 'dismissed' && known.size === outcome.size) {
      outcome = { ...outcome, state: 'dismissed', reason: known.reason ?? undefined };
    }
    const row = job.toRow(outcome, (outcome.inserted ?? 0) + job.rows.inserted > 0);
    // Another loader may have retired it, and that one's row says where it went.
    if (outcome.reason !== SKIPPED.gone) writer.batch.ledger.saveFile(row, outcome.logs?.[0]);
    writer.batch.onCommit.push(() => job.finish(outcome, row));
    meter.reach(job, Infinity, writer.batch);
  }
}

/** A file's own trouble never stops the others. Any other error is the run's. */
function outcomeOf(error: unknown): Pick<Outcome, 'state' | 'reason'> {
  if (error instanceof ChangedError) return { state: 'skipped', reason: SKIPPED.changing };
  if (!(error instanceof UnreadableError)) throw error;
  return error.missing ? { state: 'skipped', reason: SKIPPED.gone } : { state: 'failed', reason: error.message };
}
