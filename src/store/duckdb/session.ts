import type { DuckDBConnection, DuckDBValue } from '@duckdb/node-api';
import type { HitBatch, Row, Session } from '../database.js';
import type { Statement } from '../statement.js';
import { HitScan } from './hit-scan.js';
import { Headroom } from './memory.js';
import { append, rowsOf, toParameter } from './values.js';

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

/** Statements on a connection whose turn it is. */
export class DuckDbSession implements Session {
  private readonly columns = new Map<string, string[]>();
  private hits: HitScan | undefined;

  readonly headroom: Headroom;

  constructor(private readonly connection: DuckDBConnection) {
    this.headroom = new Headroom(connection);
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

  async insert(table: string, rows: readonly Row[]): Promise<void> {
    if (rows.length === 0) return;
    await this.headroom.add(rows);
    const columns = this.columns.get(table) ?? (await this.connection.run(`FROM ${table} LIMIT 0`)).columnNames();
    this.columns.set(table, columns);
    const [name, schema] = table.split('.').reverse();
    const appender = await this.connection.createAppender(name, schema);
    try {
      for (const row of rows) {
        for (const column of columns) append(appender, row[column]);
        appender.endRow();
      }
      appender.flushSync();
    } finally {
      // Closing would write whatever a failure left in the appender.
      appender.clear();
      appender.closeSync();
    }
  }

  async insertHits({ executionId, parts, rows }: HitBatch): Promise<void> {
    await this.headroom.addHits({ executionId, parts, rows });
    if (parts.length > 0) {
      this.hits ??= new HitScan(this.connection);
      await this.hits.insert(parts, executionId);
    }
    await this.insert(
      'UsageLog',
      rows.map((row) => ({ ...row, execution_id: executionId })),
    );
  }
}
