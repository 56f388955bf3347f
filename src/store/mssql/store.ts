import pLimit from 'p-limit';
import { systemClock } from '../../core/clock.js';
import { EtlError, TransientError } from '../../core/errors.js';
import type { Database, HitBatch, ResultSet, Row, TextLimits } from '../database.js';
import { planUpgrade } from '../migrations.js';
import type { Statement } from '../statement.js';
import type { Column } from './columns.js';
import { type Connection, connectionName, readConnection } from './connection-string.js';
import { complaintOf } from './errors.js';
import { Link, spelled } from './link.js';
import { checkOneSelect } from './one-select.js';
import { checkNamesFree, checkNoOldTable, readVersion } from './schema.js';
import { batchesOf, script } from './scripts.js';
import { MssqlSession } from './session.js';
import { RowStream } from './stream.js';
import { readTextLimits } from './text-limits.js';

const SCHEMA_LOCK = 'moss-etl schema';
const LOCK_PAUSE_MS = 100;
/** The error that lock.sql raises. */
const LOCK_IS_HELD = 50_001;

export async function openMssql(text: string): Promise<MssqlStore> {
  const connection = readConnection(text);
  return new MssqlStore(connection, await Link.open(connection, false));
}

export class MssqlStore implements Database {
  readonly dialect = 'mssql';
  readonly name: string;
  /** At 5,000 row and page locks the server locks the whole table, and other loaders and readers would wait. */
  readonly batchRows = 4000;
  private readonly oneAtATime = pLimit(1);
  private readonly tables = new Map<string, Map<string, Column>>();
  /** Each lock that is held, with the connection that it lives and dies with. */
  private readonly locks = new Set<{ link: Link }>();
  private stream: RowStream | undefined;
  private closed = false;

  constructor(
    private readonly connection: Connection,
    private link: Link,
  ) {
    this.name = connectionName(connection);
  }

  rows<T = Row>(sql: Statement<T> | string, params?: Row): Promise<T[]> {
    return this.call((link) => link.rows<T>(...spelled(sql, params)));
  }

  run(sql: Statement<unknown> | string, params?: Row): Promise<number> {
    return this.change((link) => link.execute(...spelled(sql, params)));
  }

  insert(table: string, rows: readonly Row[]): Promise<void> {
    return this.transaction((session) => session.insert(table, rows));
  }

  insertHits(batch: HitBatch): Promise<void> {
    return this.transaction((session) => session.insertHits(batch));
  }

  transaction<T>(work: (session: MssqlSession) => Promise<T>): Promise<T> {
    return this.change(async (link) => {
      const session = await this.begin(link);
      try {
        const result = await work(session);
        await session.end('commit');
        return result;
      } catch (error) {
        await session.end('rollback');
        throw error;
      }
    });
  }

  /** The server makes its own checkpoints. */
  async checkpoint(): Promise<void> {}

  select(sql: Statement<unknown> | string, params?: Row): Promise<ResultSet> {
    return this.call((link) => {
      const [text, values] = spelled(sql, params);
      this.stream = new RowStream(link, link.qualified(text), values, async () => undefined);
      return this.stream.result();
    });
  }

  async userSelect(sql: string): Promise<ResultSet> {
    checkOneSelect(sql);
    return this.call(async (link) => {
      const session = await this.begin(link);
      this.stream = new RowStream(link, sql, undefined, () => session.end('rollback'));
      return this.stream.result();
    });
  }

  /** Tries without waiting on the server, so that between tries the connection can commit what an earlier lock guards. */
  async lock(name: string, signal?: AbortSignal): Promise<() => Promise<void>> {
    for (;;) {
      if (signal?.aborted) throw new TransientError(`The wait for "${name}" in ${this.name} was stopped.`);
      const held = await this.call(async (link) => {
        try {
          await link.run(script('lock'), link.parameters({ name }));
        } catch (error) {
          if (complaintOf(error)?.number === LOCK_IS_HELD) return undefined;
          throw error;
        }
        const lock = { link };
        this.locks.add(lock);
        return lock;
      });
      if (held) return () => this.oneAtATime(() => this.unlock(name, held));
      await systemClock.sleep(LOCK_PAUSE_MS * (0.5 + Math.random()), signal);
    }
  }

  textLimits(): Promise<TextLimits> {
    return readTextLimits(this);
  }

  async schemaVersion(): Promise<number> {
    const version = await readVersion(this);
    if (version > 0) return version;
    try {
      await checkNamesFree(this, this.name, await planUpgrade(this, 0));
      await checkNoOldTable(this, this.name);
      return 0;
    } catch (error) {
      // It may be the schema that another loader has created since the first look.
      const now = error instanceof TransientError ? 0 : await readVersion(this);
      if (now === 0) throw error;
      return now;
    }
  }

  async upgrade(takeOver?: string): Promise<void> {
    const release = await this.lock(SCHEMA_LOCK);
    try {
      const version = await readVersion(this);
      const upgrade = await planUpgrade(this, version, this);
      if (upgrade.scripts.length === 0) return;
      await checkNamesFree(this, this.name, upgrade);
      if (version === 0 && !takeOver) await checkNoOldTable(this, this.name);
      const scripts = [...(version === 0 && takeOver ? [takeOver] : []), ...upgrade.scripts.map(({ sql }) => sql)];
      await this.transaction(async (session) => {
        for (const batch of scripts.flatMap(batchesOf)) await session.script(batch);
      });
    } finally {
      this.tables.clear();
      await release();
    }
  }

  close(): Promise<void> {
    return this.oneAtATime(async () => {
      this.closed = true;
      await this.link.close();
    });
  }

  private async begin(link: Link): Promise<MssqlSession> {
    await link.batch('BEGIN TRANSACTION');
    return new MssqlSession(link, this.tables);
  }

  private async unlock(name: string, lock: { link: Link }): Promise<void> {
    const { link } = lock;
    if (!this.locks.delete(lock) || !link.alive) return;
    await this.stream?.stop();
    await link.run(script('unlock'), link.parameters({ name })).catch(() => link.close());
  }

  /** A turn that may write. What was decided under a lock is void once another process may have had that lock. */
  private change<T>(task: (link: Link) => Promise<T>): Promise<T> {
    return this.call((link) => {
      if ([...this.locks].some((lock) => lock.link !== link)) {
        throw new TransientError(`The connection to ${this.name} was lost, and its locks with it.`);
      }
      return task(link);
    });
  }

  /** A lost connection is replaced between calls, never during one, and no statement is sent twice. */
  private call<T>(task: (link: Link) => Promise<T>): Promise<T> {
    return this.oneAtATime(async () => {
      if (this.closed) throw new EtlError(`The database ${this.name} is closed.`);
      await this.stream?.stop();
      this.stream = undefined;
      if (!this.link.alive) {
        await this.link.close();
        this.tables.clear();
        this.link = await Link.open(this.connection, true);
      }
      return task(this.link);
    });
  }
}
