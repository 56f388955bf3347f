import type { DuckDBConnection, DuckDBValue } from '@duckdb/node-api';
import type { Table } from '../../model/table.js';
import type { HitBatch, Row, Session } from '../database.js';
import type { Statement } from '../statement.js';
import { RowAppender } from './appender.js';
import { HitScan } from './hit-scan.js';
import { rowsOf, toParameter } from './values.js';

/** The statement in DuckDB's spelling, and the parameters that it uses. */
export function bind(
  sql: Statement<unknown> | string,
  params: Row = {},
): [string, Record<string, DuckDBValue> | undefined] {
  if (typeof sql !== 'string') {
    const spelling = sql.spell('duckdb');
    const given = Object.entries(spelling.params).map(([name, value]) => [name, toParameter(value)]);
    return [spelling.text, given.length > 0 ? Object.fromEntries(given) : undefined];
  }
  const values: Record<string, DuckDBValue> = {};
  const text = sql.replace(/--[^\n]*|'[^']*'|@(\w+)/g, (whole, name: string | undefined) => {
    if (name === undefined || !(name in params)) return whole;
    values[name] = toParameter(params[name]);
    return `$${name}`;
  });
  return [text, Object.keys(values).length > 0 ? values : undefined];
}

/** Runs statements on the connection. The store lets one caller use it at a time, and explains the driver's errors. */
export class DuckDbSession implements Session {
  private readonly appender: RowAppender;
  private readonly scans = new Map<Table, HitScan>();

  constructor(private readonly connection: DuckDBConnection) {
    this.appender = new RowAppender(connection);
  }

  async rows<T = Row>(sql: Statement<T> | string, params?: Row): Promise<T[]> {
    const result = await this.connection.run(...bind(sql, params));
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

  async run(sql: Statement<unknown> | string, params?: Row): Promise<number> {
    return (await this.connection.run(...bind(sql, params))).rowsChanged;
  }

  insert(table: string, rows: readonly Row[]): Promise<void> {
    return this.appender.insert(table, rows);
  }

  async insertHits({ table, executionId, parts, rows }: HitBatch): Promise<void> {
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
