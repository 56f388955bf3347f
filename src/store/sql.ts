import { readFileSync } from 'node:fs';
import { packagePath } from '../core/package.js';
import type { Database, Row, Session } from './database.js';

const texts = new Map<string, string>();

/** The text of `sql/<folder>/<name>.sql`, read once. */
export function sqlFile(folder: 'queries' | Database['dialect'], name: string): string {
  const path = `sql/${folder}/${name}.sql`;
  const text = texts.get(path) ?? readFileSync(packagePath(path), 'utf8');
  texts.set(path, text);
  return text;
}

/** A statement that both stores accept. */
export function query(name: string): string {
  return sqlFile('queries', name);
}

const LIST_LENGTH = 1000;

/**
 * The statement with its `@list` spelled out, once for each thousand keys. SQL Server takes no list as a parameter,
 * so only integers and hex digits are allowed: they need no escaping.
 */
export function* withList(sql: string, keys: readonly (number | string)[]): Generator<string> {
  const literals = keys.map((key) => {
    if (typeof key === 'number' ? !Number.isSafeInteger(key) : !/^[0-9a-f]+$/.test(key)) {
      throw new TypeError(`Not a key: ${key}`);
    }
    return typeof key === 'number' ? key : `'${key}'`;
  });
  for (let from = 0; from < literals.length; from += LIST_LENGTH) {
    yield sql.replaceAll('@list', literals.slice(from, from + LIST_LENGTH).join(','));
  }
}

export async function runForList(
  session: Session,
  sql: string,
  keys: readonly (number | string)[],
  params?: Row,
): Promise<void> {
  for (const statement of withList(sql, keys)) await session.run(statement, params);
}

export function deleteKeys(
  session: Session,
  table: string,
  column: string,
  keys: readonly (number | string)[],
): Promise<void> {
  return runForList(session, `DELETE FROM ${table} WHERE ${column} IN (@list)`, keys);
}

export { takeIds } from './queries/ids.js';
