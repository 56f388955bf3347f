import { readFileSync } from 'node:fs';
import { packagePath } from '../../core/package.js';

const scripts = new Map<string, string>();

/** The text of `sql/mssql/<name>.sql`. */
export function script(name: string): string {
  const text = scripts.get(name) ?? readFileSync(packagePath(`sql/mssql/${name}.sql`), 'utf8');
  scripts.set(name, text);
  return text;
}

/** A script's parts, cut at the lines that hold only GO. The server does not know that word. */
export function batchesOf(sql: string): string[] {
  return sql.split(/^[ \t]*GO[ \t]*\r?$/im).filter((batch) => batch.trim() !== '');
}
