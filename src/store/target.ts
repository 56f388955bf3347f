import { resolve } from 'node:path';
import { UsageError } from '../core/errors.js';
import { looksLikeLogin } from '../core/secrets.js';
import { connectionName, readConnection } from './mssql/connection-string.js';

/** Where `--db` points. `name` is safe to print. */
export type DatabaseTarget =
  { dialect: 'duckdb'; name: string; path: string } | { dialect: 'mssql'; name: string; connection: string };

const FORMS = 'Give a DuckDB file, mssql://user:password@host:port/database, or an ADO.NET connection string.';

/** A relative path starts from `folder`. */
export function parseTarget(text: string, folder = '.'): DatabaseTarget {
  const given = text.trim();
  if (given === '') throw new UsageError(`The database name is empty. ${FORMS}`);
  if (/^mssql:\/\//i.test(given) || /(^|;)\s*(server|data source|addr|address|network address)\s*=/i.test(given)) {
    return { dialect: 'mssql', name: connectionName(readConnection(given)), connection: given };
  }
  if (/^:memory:/i.test(given)) throw new UsageError(`A database in memory would lose every hit. ${FORMS}`);
  // A mistyped connection string must not become a file, least of all one with a password in its name.
  const isUrlOrPair = /^[a-z][a-z0-9+.-]+:|^[\w ]+=[^/\\]*$(?<!\.duckdb)|\b(user id|initial catalog|database)\s*=/i;
  if (isUrlOrPair.test(given) || looksLikeLogin(given)) {
    throw new UsageError(`The database name is not understood. ${FORMS}`);
  }
  // Reading it as a log would drop DuckDB's lock on it.
  if (/\.log$/i.test(given)) throw new UsageError(`A database can't be named like a log: ${given}`);
  const path = resolve(folder, given);
  return { dialect: 'duckdb', name: path, path };
}
