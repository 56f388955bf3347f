import { readdirSync, readFileSync } from 'node:fs';
import { EtlError } from '../core/errors.js';
import { packagePath } from '../core/package.js';
import type { Database } from './database.js';

export interface Migration {
  version: number;
  file: string;
  sql: string;
}

/** The numbered scripts of `sql/<dialect>/`, in order. Each ends by adding its row to `internal.migrations`. */
export function migrationsOf(dialect: Database['dialect']): Migration[] {
  return readdirSync(packagePath(`sql/${dialect}`))
    .filter((file) => /^\d+-.*\.sql$/.test(file))
    .sort()
    .map((file) => ({
      version: Number.parseInt(file, 10),
      file,
      sql: readFileSync(packagePath(`sql/${dialect}/${file}`), 'utf8'),
    }));
}

/** The scripts that a database at `version` has yet to run. One that is ahead of this program is refused. */
export function dueMigrations({ dialect, name }: Pick<Database, 'dialect' | 'name'>, version: number): Migration[] {
  const all = migrationsOf(dialect);
  const latest = all[all.length - 1].version;
  if (version > latest) {
    throw new EtlError(
      `The database ${name} was written by a newer moss-etl (schema ${version}; this one knows ${latest}) ` +
        'and was left untouched. Upgrade moss-etl.',
    );
  }
  return all.filter((migration) => migration.version > version);
}
