import type { DuckDBConnection, DuckDBValue } from '@duckdb/node-api';
import type { Row, Table } from '../../model/table.js';
import type { HitBatch, Session } from '../database.js';
import { type Sql, spell } from '../statement.js';
import { RowAppender } from './appender.js';
import { HitScan } from './hit-scan.js';
import { addThreadsFor } from './threads.js';
import { rowsOf, toParameter } from './values.js';

/** The statement in DuckDB's spelling, and the parameters that it uses. */
export function bind(sql: Sql): [string, Record<string, DuckDBValue> | undefined] {
  const { text, params } = spell(sql, 'duckdb');
  const given = Object.entries(params).map(([name, value]) => [name, toParameter(value)]);
  return [text, given.length > 0 ? Object.fromEntries(given) : undefined];
}

/** Runs statements on the connection. The store lets one caller use it at a time, and explains the driver's errors. */
export class DuckDbSession implements Session {
  private readonly appender: RowAppender;
  private readonly scans = new Map<Table, HitScan>();

  constructor(private readonly connection: DuckDBConnection) {
    this.appender = new RowAppender(connection);
  }

  async rows<T = Row>(sql: Sql<T>): Promise<T[]> {
    const result = await this.connection.run(...bind(sql));
    const names = result.columnNames();
    const rows: T[] = [];
    for (let index = 0; index < result.chunkCount; index++) {
      for (const cells of rowsOf(result.getChunk(index))) {
        const row: Record<string, unknown> = {};
        for (let column = 0; column < names.length; column++) row[names[column]] = cells[column];
        rows.push(row as T);
      }
    }
    return rows;
  }

  async run(sql: Sql): Promise<number> {
    return (await this.connection.run(...bind(sql))).rowsChanged;
  }

  insert(table: string, rows: readonly Row[]): Promise<void> {
    return this.appender.insert(table, rows);
  }

  async insertHits(batch: HitBatch): Promise<void> {
    const { table, executionId, parts, rows } = batch;
    await addThreadsFor(batch, this.connection);
    if (parts.length > 0) {
      const scan = this.scans.get(table) ?? new HitScan(this.connection, table);
      this.scans.set(table, scan);
      await scan.insert(parts, executionId);
    }
    await this.insert(
      table.name,
      rows.map((row) => ({ ...row, execution_id: executionId })),
    );
  }
}
