import type { EventEmitter } from 'node:events';
import type { ConnectionPool, Request, Table } from 'mssql';
import { EtlError, isBug } from '../../core/errors.js';
import type { Row } from '../database.js';
import type { Statement } from '../statement.js';
import { type Connection, connectionName } from './connection-string.js';
import { type Driver, loadDriver, poolConfig, usesOdbc } from './driver.js';
import { breaksConnection, type Complaint, explain, explainLogin } from './errors.js';
import { readDecimalsExactly } from './exact-decimals.js';
import { inDbo } from './qualify.js';
import { script } from './scripts.js';
import { type Parameter, type ResultColumn, rowReader, toParameter } from './values.js';

/** The driver's own connection. */
type Wire = { closed?: boolean; hasError?: boolean };
type Pool = ConnectionPool & { acquire(requester: object): Promise<Wire>; release(wire: Wire): void; config: object };

/** Skipping checks or triggers would need the right to alter the table, and would hide rows from a DBA's trigger. */
const BULK_OPTIONS = { checkConstraints: true, fireTriggers: true };

export function spelled(sql: Statement<unknown> | string, params?: Row): [string, Row | undefined] {
  if (typeof sql === 'string') return [sql, params];
  const spelling = sql.spell('mssql');
  return [spelling.text, spelling.params];
}

/**
 * One session on the server. A pool would put a new connection in the place of a lost one without a word, and its
 * locks and transaction would be gone, so the connection is taken out of the pool for good.
 */
export class Link {
  private closing: Promise<void> | undefined;
  private defaultSchema: string | null = null;

  private constructor(
    readonly driver: Driver,
    readonly odbc: boolean,
    private readonly pool: Pool,
    private readonly wire: Wire,
    readonly name: string,
  ) {}

  /** `known` is true when this login has worked before. */
  static async open(connection: Connection, known: boolean): Promise<Link> {
    const [name, driver, odbc] = [connectionName(connection), loadDriver(connection), usesOdbc(connection)];
    const heard: Complaint[] = [];
    const hear = (complaint: Complaint): number => heard.push(complaint);
    const listen = (wire: EventEmitter & { config: { options: object } }): void => {
      wire.on('errorMessage', hear).once('connect', () => wire.off('errorMessage', hear));
      readDecimalsExactly(wire);
    };
    let pool: Pool | undefined;
    let link: Link;
    try {
      pool = new driver.ConnectionPool({
        ...poolConfig(driver, connection),
        beforeConnect: odbc ? undefined : listen,
      }) as Pool;
      // The statement in hand, or the next, fails with the same error.
      pool.on('error', () => undefined);
      await pool.connect();
      link = new Link(driver, odbc, pool, await pool.acquire(pool), name);
    } catch (error) {
      await pool?.close().catch(() => undefined);
      throw explainLogin(error, heard, name, known);
    }
    try {
      await link.setUp(connection);
      return link;
    } catch (error) {
      await link.close();
      throw error;
    }
  }

  get alive(): boolean {
    return !this.closing && !this.wire.closed && !this.wire.hasError;
  }

  /** A request on this connection, which gives rows as arrays. A `timeout` of 0 is none. */
  request(parameters: Record<string, Parameter> = {}, timeout?: number): Request {
    const { pool, wire } = this;
    // The driver's Transaction pins a connection in the same way.
    const holder = {
      config: pool.config,
      connected: this.alive,
      acquire: (_: Request, take: (error: null, wire: Wire, config: object) => void) => take(null, wire, pool.config),
      release: () => undefined,
    };
    const Request = this.driver.Request as new (holder: object, overrides: object) => Request;
    const request = new Request(holder, { requestTimeout: timeout });
    (request as { arrayRowMode?: boolean }).arrayRowMode = true;
    for (const [name, { type, value }] of Object.entries(parameters)) request.input(name, type, value);
    return request;
  }

  /** One of our statements, as this login must put it. */
  qualified(sql: string): string {
    return this.defaultSchema === 'dbo' ? sql : inDbo(sql);
  }

  parameters(params: Row = {}): Record<string, Parameter> {
    return Object.fromEntries(Object.entries(params).map(([name, value]) => [name, toParameter(this.driver, value)]));
  }

  async rows<T = Row>(sql: string, params?: Row): Promise<T[]> {
    const result = await this.send(() => this.request(this.parameters(params)).query<unknown[]>(this.qualified(sql)));
    const [columns = []] = (result as { columns?: ResultColumn[][] }).columns ?? [];
    const read = rowReader(columns);
    return (result.recordset ?? []).map((values) => {
      const cells = read(values as unknown[]);
      const row: Record<string, unknown> = {};
      for (let index = 0; index < columns.length; index++) row[columns[index].name] = cells[index];
      return row as T;
    });
  }

  execute(sql: string, params?: Row): Promise<number> {
    return this.run(sql, this.parameters(params));
  }

  /** Gives the rows that the last statement changed. A trigger's counts come before that one. */
  async run(sql: string, parameters?: Record<string, Parameter>): Promise<number> {
    return (await this.send(() => this.request(parameters).query(this.qualified(sql)))).rowsAffected.at(-1) ?? 0;
  }

  /** For what can't be inside sp_executesql, such as the start or end of a transaction. */
  async batch(sql: string, timeout?: number): Promise<void> {
    await this.send(() => this.request({}, timeout).batch(sql));
  }

  async bulk(table: Table, keepNulls: boolean): Promise<number> {
    try {
      return (await this.send(() => this.request().bulk(table, { ...BULK_OPTIONS, keepNulls }))).rowsAffected;
    } catch (error) {
      // The driver and the server may now disagree on where the stream stands.
      await this.close();
      throw error;
    }
  }

  /** The error to throw for one of the driver's. A connection that it has broken is closed. */
  async failure(error: unknown): Promise<Error> {
    if (isBug(error)) return error;
    const lost = !this.alive || breaksConnection(error);
    if (lost) await this.close();
    return explain(error, this.name, lost);
  }

  /** The server rolls back what is open, and releases the session's locks. Never throws. */
  close(): Promise<void> {
    if (!this.closing) {
      this.pool.release(this.wire);
      this.closing = this.pool.close().catch(() => undefined);
    }
    return this.closing;
  }

  private async setUp(connection: Connection): Promise<void> {
    // A batch, since what is SET inside sp_executesql ends with it.
    const { recordset } = await this.send(() => this.request().batch(script('session')));
    const [database, schema] = recordset[0] as [string, string | null];
    if (database === 'master' && !connection['initial catalog']) {
      throw new EtlError(`No database is named in ${this.name}, and the login's default is master. Name one in --db.`);
    }
    this.defaultSchema = schema;
  }

  private async send<T>(task: () => Promise<T>): Promise<T> {
    try {
      return await task();
    } catch (error) {
      throw await this.failure(error);
    }
  }
}
