// What the database has for the file that is being compared. A query costs as much as a few thousand rows do, so on
// DuckDB one serves many small files. There, nobody can write while the file is open. On a server, what was read holds
// only as long as the day's lock, and so nothing is kept.
import type { Day } from '../../core/day.js';
import type { DayLedger } from '../../ledger/day-ledger.js';
import type { Ledger } from '../../ledger/ledger.js';
import type { Log } from '../../model/log.js';
import type { StoredRow, Table } from '../../model/table.js';
import type { Database } from '../../store/database.js';
import { rowsInRange, selectedRows } from '../../store/queries/hits.js';
import { logSizes } from '../../store/queries/logs.js';

const RECORDS_AHEAD = 4000;

type RowsByOffset = Map<number, StoredRow>;

export class StoredLogs {
  readonly db: Database;
  private lastDay: DayLedger | undefined;
  private sizes: Map<number, number> | undefined;
  private ahead: { table: Table; logs: Map<number, RowsByOffset> } | undefined;

  constructor(private readonly ledger: Ledger) {
    this.db = ledger.db;
  }

  withDay<T>(day: Day, work: (ledger: DayLedger) => Promise<T>): Promise<T> {
    if (this.lastDay?.day === day) return work(this.lastDay);
    return this.ledger.withDay(day, (dayLedger) => {
      if (this.db.dialect === 'duckdb') this.lastDay = dayLedger;
      return work(dayLedger);
    });
  }

  /** A log's rows from one offset to another, and perhaps its others too. */
  async rows(table: Table, log: Log, first: number, last: number): Promise<RowsByOffset> {
    if (this.db.dialect !== 'duckdb' || log.record_count > RECORDS_AHEAD) {
      const rows = await this.db.rows(rowsInRange(table, log.file_id, first, last));
      return new Map(rows.map((row) => [row.file_offset, row]));
    }
    if (this.ahead?.table !== table || !this.ahead.logs.has(log.file_id)) {
      this.ahead = { table, logs: await this.readFrom(table, log.file_id) };
    }
    return this.ahead.logs.get(log.file_id) as RowsByOffset;
  }

  /** The rows of a log, and of those that were loaded just after it. */
  private async readFrom(table: Table, first: number): Promise<Map<number, RowsByOffset>> {
    this.sizes ??= new Map((await this.db.rows(logSizes())).map((log) => [log.file_id, log.record_count]));
    const logs = new Map<number, RowsByOffset>([[first, new Map()]]);
    let [last, records] = [first, 0];
    for (;;) {
      records += this.sizes.get(last + 1) ?? Infinity;
      if (records > RECORDS_AHEAD) break;
      logs.set(++last, new Map());
    }
    for (const row of await this.db.rows(selectedRows(table, { first, last }))) {
      logs.get(row.file_id)?.set(row.file_offset, row);
    }
    return logs;
  }
}
