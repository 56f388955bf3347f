import type { Day } from '../core/day.js';
import { counted } from '../core/text.js';
import type { Session } from '../store/database.js';
import { countOldRows, lastOldDay, moveOldRows } from '../store/mssql/old-table.js';
import type { LoadContext } from './context.js';

/**
 * The rows that the SSIS package loaded. They have no ledger, and may carry their log's day or the day of their
 * loading, so any log up to the last of them may be in the table already. `--legacy-days` says what to do then.
 */
export class LegacyRows {
  private lastDay: Day | null | undefined;
  private readonly counts = new Map<Day, number>();

  constructor(private readonly context: LoadContext) {}

  /**
   * Why a file of this day is set aside, if it is. Call it under the day's lock, before the file's rows are taken.
   * A file of a log that is `known` to the ledger never is: that decision was made when the log was first loaded.
   */
  async objection(day: Day, known: boolean): Promise<string | undefined> {
    const { db, settings } = this.context;
    const { legacyDays } = settings;
    if (db.dialect !== 'mssql' || legacyDays === 'load' || (known && legacyDays !== 'replace')) return undefined;
    if (this.lastDay === undefined) this.lastDay = await lastOldDay(db);
    if (this.lastDay === null || day > this.lastDay) return undefined;
    if (legacyDays === undefined) {
      return (
        `The old package's rows run to ${this.lastDay}, so its hits may be in UsageLog already. ` +
        'Leave such days out with --from, or choose --legacy-days gaps, replace or load.'
      );
    }
    const count = this.counts.get(day) ?? (await countOldRows(db, day));
    this.counts.set(day, count);
    if (legacyDays === 'replace' || count === 0) return undefined;
    return (
      `UsageLog has ${counted(count, 'row')} of the old package's for ${day}, so that day is no gap. ` +
      'Leave it out with --from, or choose --legacy-days replace or load.'
    );
  }

  /** Those of these days whose old rows must make way now. */
  toReplace(days: Iterable<Day>): Day[] {
    if (this.context.settings.legacyDays !== 'replace') return [];
    return [...new Set(days)].filter((day) => (this.counts.get(day) ?? 0) > 0);
  }

  /** Call it in the transaction that writes the days' first new rows or rejections. To repeat it does no harm. */
  async replace(session: Session, days: Day[]): Promise<void> {
    for (const day of days) await moveOldRows(session, day);
  }

  /** Call it once that transaction has committed. */
  replaced(days: Day[]): void {
    const { settings, tally, run } = this.context;
    for (const day of days) {
      const what = `${counted(this.counts.get(day) ?? 0, 'old row')} of ${day} to UsageLog_legacy`;
      this.counts.set(day, 0);
      if (settings.dryRun) tally.planned.push(`move ${what}`);
      else run.root.emit('OnInformation', `Moved ${what}.`, { notice: true });
    }
  }
}
