import { EtlError } from '../core/errors.js';
import { type RetryPolicy, retry } from '../core/retry.js';
import type { Database, OpenMode } from './database.js';
import { dueMigrations } from './migrations.js';
import type { DatabaseTarget } from './target.js';

/** There is no such file, or the database has none of our tables. */
export class NoDatabaseError extends EtlError {
  constructor(name: string) {
    super(`There is no moss-etl database at ${name}. Check --db, or run "moss-etl load" to create it.`);
  }
}

/**
 * Connects, waiting for a database that is locked or down. It does not check the schema, and a new DuckDB file has none
 * unless `fromTemplate` is set.
 */
export function connect(
  target: DatabaseTarget,
  mode: OpenMode,
  policy: RetryPolicy,
  fromTemplate = false,
): Promise<Database> {
  return retry(policy, async () => {
    if (target.dialect === 'mssql') return (await import('./mssql/store.js')).openMssql(target.connection, mode);
    const { openDuckDb } = await import('./duckdb/open.js');
    const db = await openDuckDb(target.path, mode, fromTemplate);
    if (!db) throw new NoDatabaseError(target.name);
    return db;
  });
}

/** Connects to a database whose schema is this program's. Unless `mode` is `read`, an older one is upgraded. */
export async function openDatabase(target: DatabaseTarget, mode: OpenMode, policy: RetryPolicy): Promise<Database> {
  const db = await connect(target, mode, policy, true);
  try {
    await retry(policy, async () => {
      const version = await db.schemaVersion();
      if (dueMigrations(db, version).length === 0) return;
      if (version === 0 && mode !== 'create') throw new NoDatabaseError(db.name);
      if (mode === 'read') throw new EtlError(`The database ${db.name} has an older schema. Run "moss-etl migrate".`);
      await db.upgrade();
    });
    return db;
  } catch (error) {
    await db.close();
    throw error;
  }
}

/** Opens the database for the time that `work` takes. */
export async function withDatabase<T>(
  target: DatabaseTarget,
  mode: OpenMode,
  policy: RetryPolicy,
  work: (db: Database) => Promise<T>,
): Promise<T> {
  const db = await openDatabase(target, mode, policy);
  try {
    return await work(db);
  } finally {
    await db.close();
  }
}

/** For a dry run: the database as it is, or an empty one in memory where a load would create it. */
export async function openForDryRun(target: DatabaseTarget, policy: RetryPolicy): Promise<Database> {
  try {
    return await openDatabase(target, 'read', policy);
  } catch (error) {
    if (!(error instanceof NoDatabaseError)) throw error;
    const { openScratch } = await import('./duckdb/open.js');
    return openScratch(target.name);
  }
}
