import type { DuckDBConnection, DuckDBResult } from '@duckdb/node-api';
import { describeError, EtlError, UsageError } from '../../core/errors.js';
import type { Cell, Database, HitBatch, ResultSet, Row, Session, TextLimits } from '../database.js';
import { planUpgrade } from '../migrations.js';
import type { Statement } from '../statement.js';
import { Turns } from '../turns.js';
import { duckdb } from './driver.js';
import { explain } from './errors.js';
import { ROW_GROUP } from './hit-scan.js';
import { bind, DuckDbSession } from './session.js';
import { rowsOf } from './values.js';

export class DuckDbStore implements Database {
  readonly dialect = 'duckdb';
  /** A row group for each of two threads. Whole ones go straight to the file; any other size is written twice or more. */
  readonly batchRows = 2 * ROW_GROUP;
  private readonly turns = new Turns();
  private readonly session: DuckDbSession;
  private confined = false;

  constructor(
    private readonly connection: DuckDBConnection,
    readonly name: string,
    private readonly release: () => Promise<void>,
  ) {
    this.session = new DuckDbSession(connection);
  }

  async prepareToWrite(): Promise<void> {
    // A database with no ledger yet, or one that will be refused, has nothing to measure.
    await this.turn(() => this.session.headroom.measure(this.session)).catch(() => undefined);
  }

  rows<T = Row>(sql: Statement<T> | string, params?: Row): Promise<T[]> {
    return this.turn(() => this.session.rows<T>(sql, params));
  }

  run(sql: Statement<unknown> | string, params?: Row): Promise<number> {
    return this.turn(() => this.session.run(sql, params));
  }

  insert(table: string, rows: readonly Row[]): Promise<void> {
    return this.transaction((session) => session.insert(table, rows));
  }

  insertHits(batch: HitBatch): Promise<void> {
    return this.transaction((session) => session.insertHits(batch));
  }

  transaction<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.turn(async () => {
      await this.connection.run('BEGIN');
      try {
        const result = await work(this.session);
        await this.connection.run('COMMIT');
        return result;
      } catch (error) {
        // A failed commit has rolled back by itself.
        await this.connection.run('ROLLBACK').catch(() => undefined);
        throw error;
      }
    });
  }

  select(sql: Statement<unknown> | string, params?: Row): Promise<ResultSet> {
    return this.turn(async () => this.resultSet(await this.connection.stream(...bind(sql, params))));
  }

  userSelect(sql: string): Promise<ResultSet> {
    return this.turn(async () => {
      // Even a read-only connection could otherwise read any file, or COPY over one.
      if (!this.confined)
        await this.connection.run('SET enable_external_access = false; SET lock_configuration = true');
      this.confined = true;
      const refusal = new UsageError('query runs one SELECT, and nothing that changes a table or a file.');
      if (/^(\s|;|--[^\n]*)*$/.test(sql)) throw refusal;
      try {
        const statements = await this.connection.extractStatements(sql);
        if (statements.count !== 1) throw refusal;
        const statement = await statements.prepare(0);
        if (statement.statementType !== duckdb.StatementType.SELECT) throw refusal;
        return this.resultSet(await statement.stream());
      } catch (error) {
        throw /disabled by configuration/.test(describeError(error)) ? refusal : error;
      }
    });
  }

  /** The file's own lock already keeps every other process out. */
  async lock(): Promise<() => Promise<void>> {
    return async () => undefined;
  }

  async textLimits(): Promise<TextLimits> {
    return {};
  }

  async schemaVersion(): Promise<number> {
    return this.turn(async () => {
      try {
        const [row] = await this.session.rows<{ version: number }>(
          'SELECT coalesce(max(version), 0) AS version FROM internal.migrations',
        );
        return row.version;
      } catch (error) {
        if (/^Catalog Error/.test(describeError(error))) return 0;
        throw error;
      }
    });
  }

  async upgrade(): Promise<void> {
    const { scripts } = await planUpgrade(this, await this.schemaVersion(), this);
    await this.transaction(async () => {
      try {
        for (const { sql } of scripts) await this.connection.run(sql);
      } catch (error) {
        const taken = /with name (\S+) already exists/.exec(describeError(error))?.[1];
        if (!taken) throw error;
        throw new EtlError(`${this.name} has its own ${taken}, and was left as it is. Name another file with --db.`);
      }
    });
  }

  close(): Promise<void> {
    return this.turn(this.release);
  }

  private turn<T>(task: () => Promise<T>): Promise<T> {
    return this.turns.take(task).catch((error: unknown) => {
      throw explain(error, this.name);
    });
  }

  private resultSet(result: DuckDBResult): ResultSet {
    const next = (): Promise<Cell[][]> =>
      this.turn(async () => {
        const chunk = await result.fetchChunk();
        return chunk ? rowsOf(chunk) : [];
      });
    async function* pages(): AsyncGenerator<Cell[][]> {
      try {
        for (let page = await next(); page.length > 0; page = await next()) yield page;
      } finally {
        result.closeSync();
      }
    }
    return { columns: result.deduplicatedColumnNames(), pages: pages() };
  }
}
