import type { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { ConnectionPool, Request, Table } from 'mssql';
import { EtlError, isBug } from '../../core/errors.js';
import type { Row } from '../../model/table.js';
import { type Sql, spell } from '../statement.js';
import { acceptPages } from './bulk-pages.js';
import { type ConnectionOptions, connectionName } from './connection-string.js';
import { type Driver, isOurTedious, loadDriver, loadOdbc, poolConfig, usesOdbc } from './driver.js';
import { breaksConnection, type DriverError, driverErrorOf, explain, explainLogin } from './errors.js';
import { findOdbcString } from './odbc.js';
import { script } from './scripts.js';
import { type Parameter, type ResultColumn, rowReader, toParameter } from './values.js';

// `acquire`, `release` and the object that `request` builds are not part of mssql's documented interface. That is why
// package.json pins its exact version.

/** The connection of tedious or of msnodesqlv8, which mssql wraps. */
type DriverConnection = { closed?: boolean; hasError?: boolean };
type Pool = ConnectionPool & {
  acquire(requester: object): Promise<DriverConnection>;
  release(driverConnection: DriverConnection): void;
  config: object;
};

/** Skipping checks or triggers would need the right to alter the table, and would hide rows from a DBA's trigger. */
const BULK_OPTIONS = { checkConstraints: true, fireTriggers: true };
/** The error that lock.sql raises when another session has the lock. */
const LOCK_IS_HELD = 50_001;
const DELAYED_DURABILITY_FORCED = 2;
const CLEAN_UP_MS = 5000;

/**
 * One session on the server. A pool would silently replace a lost connection with a new one that has none of its locks and
 * no transaction. So the one connection is taken out of the pool, and returned only to be closed.
 */
export class Connection {
  /** See bulk-pages.ts. */
  takesPages = false;
  private closing: Promise<void> | undefined;
  private delaysCommits = false;
  /** A name is here as often as its lock was taken, since the server counts that too. */
  private readonly locks: string[] = [];

  private constructor(
    readonly driver: Driver,
    readonly odbc: boolean,
    private readonly pool: Pool,
    private readonly driverConnection: DriverConnection,
    readonly name: string,
  ) {}

  /** `hasWorked` is true when this login has worked before. */
  static async open(options: ConnectionOptions, hasWorked: boolean): Promise<Connection> {
    const [name, driver, odbc] = [connectionName(options), loadDriver(options), usesOdbc(options)];
    const serverErrors: DriverError[] = [];
    const collect = (driverError: DriverError): number => serverErrors.push(driverError);
    const listen = (driverConnection: EventEmitter): void => {
      driverConnection.on('errorMessage', collect).once('connect', () => driverConnection.off('errorMessage', collect));
    };
    let pool: Pool | undefined;
    let connection: Connection;
    try {
      pool = new driver.ConnectionPool({
        ...poolConfig(driver, options),
        ...(odbc ? { connectionString: await findOdbcString(loadOdbc(), options) } : { beforeConnect: listen }),
      }) as Pool;
      // Nothing is lost by ignoring it: the current or the next statement fails with the same error.
      pool.on('error', () => undefined);
      await pool.connect();
      connection = new Connection(driver, odbc, pool, await pool.acquire(pool), name);
    } catch (error) {
      await pool?.close().catch(() => undefined);
      throw explainLogin(error, serverErrors, name, hasWorked);
    }
    try {
      await connection.setUp(options);
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  get alive(): boolean {
    return !this.closing && !this.driverConnection.closed && !this.driverConnection.hasError;
  }

  /** A request on this connection, which returns rows as arrays. A `timeout` of 0 means no limit. */
  request(parameters: Record<string, Parameter> = {}, timeout?: number): Request {
    const { pool, driverConnection } = this;
    // The driver's Transaction pins a connection in the same way.
    const holder = {
      config: pool.config,
      connected: this.alive,
      acquire: (_: Request, take: (error: null, driverConnection: DriverConnection, config: object) => void) =>
        take(null, driverConnection, pool.config),
      release: () => undefined,
    };
    const Request = this.driver.Request as new (holder: object, overrides: object) => Request;
    const request = new Request(holder, { requestTimeout: timeout });
    (request as { arrayRowMode?: boolean }).arrayRowMode = true;
    for (const [name, { type, value }] of Object.entries(parameters)) request.input(name, type, value);
    return request;
  }

  /** The statement in SQL Server's spelling, and the parameters that it uses. */
  bind(sql: Sql): { text: string; parameters: Record<string, Parameter> } {
    const { text, params } = spell(sql, 'mssql');
    return { text, parameters: this.parameters(params) };
  }

  private parameters(params: Row): Record<string, Parameter> {
    return Object.fromEntries(Object.entries(params).map(([name, value]) => [name, toParameter(this.driver, value)]));
  }

  async rows<T = Row>(sql: Sql<T>): Promise<T[]> {
    const { text, parameters } = this.bind(sql);
    const result = await this.send(() => this.request(parameters).query<unknown[]>(text));
    const [columns = []] = (result as { columns?: ResultColumn[][] }).columns ?? [];
    const read = rowReader(columns);
    return (result.recordset ?? []).map((values) => {
      const cells = read(values as unknown[]);
      const row: Record<string, unknown> = {};
      for (let index = 0; index < columns.length; index++) row[columns[index].name] = cells[index];
      return row as T;
    });
  }

  execute(sql: Sql): Promise<number> {
    const { text, parameters } = this.bind(sql);
    return this.run(text, parameters);
  }

  /** Returns how many rows the last statement changed. Earlier counts in the answer may be a trigger's. */
  async run(sql: string, parameters?: Record<string, Parameter>): Promise<number> {
    return (await this.send(() => this.request(parameters).query(sql))).rowsAffected.at(-1) ?? 0;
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

  /** Takes an application lock for this session, without waiting. Returns false if another session has it. */
  async tryLock(name: string): Promise<boolean> {
    try {
      await this.run(script('lock'), this.parameters({ name }));
    } catch (error) {
      if (driverErrorOf(error)?.number === LOCK_IS_HELD) return false;
      throw error;
    }
    this.locks.push(name);
    return true;
  }

  async unlock(name: string): Promise<void> {
    await this.run(script('unlock'), this.parameters({ name }));
    this.locks.splice(this.locks.indexOf(name), 1);
  }

  /**
   * Call it after a commit. In a database with DELAYED_DURABILITY = FORCED, COMMIT returns before the log is on disk, and
   * no option of COMMIT overrides that. A crash could then lose the hits of a file that has been deleted.
   */
  async flushLog(): Promise<void> {
    if (this.delaysCommits) await this.batch('EXEC sys.sp_flush_log');
  }

  /** Turns the driver's error into the one to throw, and closes the connection if the error has broken it. */
  async failure(error: unknown): Promise<Error> {
    if (isBug(error)) return error;
    const lost = !this.alive || breaksConnection(error);
    if (lost) await this.close();
    return explain(error, this.name, lost);
  }

  /** The server rolls back what is open, and releases the session's locks. Never throws. */
  close(): Promise<void> {
    this.closing ??= this.disconnect();
    return this.closing;
  }

  private async disconnect(): Promise<void> {
    if (this.odbc) await Promise.race([this.cleanUpSession(), delay(CLEAN_UP_MS, undefined, { ref: false })]);
    this.pool.release(this.driverConnection);
    await this.pool.close().catch(() => undefined);
  }

  /** ODBC's driver manager keeps a closed connection in its own pool, so the session and its locks would live on. */
  private async cleanUpSession(): Promise<void> {
    // All requests are made first: once `closing` is set, `request` makes ones that count as disconnected.
    const unlocks = this.locks.map((name) => this.request(this.parameters({ name })));
    const rollback = this.request();
    // These fail on a connection that is really gone, which holds nothing any more.
    await rollback.batch('IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION').catch(() => undefined);
    for (const request of unlocks) await request.query(script('unlock')).catch(() => undefined);
  }

  private async setUp(options: ConnectionOptions): Promise<void> {
    if (!this.odbc && isOurTedious(this.driverConnection)) {
      acceptPages(this.driverConnection);
      this.takesPages = true;
      // Otherwise the last packet of each batch can wait 40 ms or more for the server to acknowledge the one before.
      this.driverConnection.socket?.setNoDelay(true);
    }
    // Sent as a batch, because a SET inside sp_executesql lasts only for that call.
    const { recordset } = await this.send(() => this.request().batch(script('session')));
    const [database, durability] = recordset[0] as [string, number | null];
    if (database === 'master' && !options['initial catalog']) {
      throw new EtlError(`No database is named in ${this.name}, and the login's default is master. Name one in --db.`);
    }
    this.delaysCommits = durability === DELAYED_DURABILITY_FORCED;
  }

  private async send<T>(task: () => Promise<T>): Promise<T> {
    try {
      return await task();
    } catch (error) {
      throw await this.failure(error);
    }
  }
}
