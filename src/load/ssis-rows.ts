import type { Day } from '../core/day.js';
import { counted } from '../core/text.js';
import type { Reason } from '../model/reasons.js';
import type { Session } from '../store/database.js';
import { countOldRows, lastOldDay, moveOldRows } from '../store/mssql/old-table.js';
import type { LoadContext } from './context.js';

/**
 * The rows that the SSIS package loaded. They have no ledger, and may carry their log's day or the day of their
 * loading, so any log up to the last of them may be in the table already. `--legacy-days` says what to do then.
 */
export class SsisRows {
  private lastDay: Day | null | undefined;
  private readonly counts = new Map<Day, number>();

  constructor(private readonly context: LoadContext) {}

  /**
   * Why a file of this day is set aside, if it is. Call it under the day's lock, before the file's rows are taken.
   * A file of a log that is `known` to the ledger never is: that decision was made when the log was first loaded.
   */
  async objection(day: Day, known: boolean): Promise<Reason | undefined> {
    const { db, settings } = this.context;
    const { legacyDays } = settings;
    if (db.dialect !== 'mssql' || legacyDays === 'load' || (known && legacyDays !== 'replace')) return undefined;
    if (this.lastDay === undefined) this.lastDay = await lastOldDay(db);
    if (this.lastDay === null || day > this.lastDay) return undefined;
    if (legacyDays === undefined) return { code: 'ssis-rows', text: this.lastDay };
    const count = this.counts.get(day) ?? (await countOldRows(db, day));
    this.counts.set(day, count);
    if (legacyDays === 'replace' || count === 0) return undefined;
    return { code: 'ssis-rows-of-day', text: `${counted(count, 'row')} of the old package's for ${day}` };
  }

  /** For `--legacy-days replace`. Call it in each transaction that adds to these days. To repeat it does no harm. */
  async moveAway(session: Session, days: Day[]): Promise<void> {
    for (const day of this.toReplace(days)) await moveOldRows(session, day);
  }

  /** Call it once that transaction has committed. Gives what it moved. */
  noteMoved(days: Day[]): { day: Day; rows: number }[] {
    const moved = this.toReplace(days).map((day) => ({ day, rows: this.counts.get(day) ?? 0 }));
    for (const { day } of moved) this.counts.set(day, 0);
    return moved;
  }

  private toReplace(days: Day[]): Day[] {
    return this.context.settings.legacyDays === 'replace' ? days.filter((day) => (this.counts.get(day) ?? 0) > 0) : [];
  }
}
