// Checks of a database before any migration is run on it.
import { EtlError, TransientError } from '../../core/errors.js';
import type { Session } from '../database.js';
import type { Script, Upgrade } from '../migrations.js';
import { driverErrorOf } from './errors.js';
import { script } from './scripts.js';

/** The database has a UsageLog that this program did not make. Only `migrate` may alter it. */
export class OldTableError extends EtlError {
  constructor(name: string) {
    super(
      `The table dbo.UsageLog in ${name} was not made by moss-etl, and was left as it is. ` +
        'Run "moss-etl migrate" to take it over: it first says what would change.',
    );
  }
}

/** Invalid column name, and invalid object name. */
const MISSING = [207, 208];

/** 0 where `internal.migrations` is missing or is someone else's. */
export async function readVersion(db: Session): Promise<number> {
  const [{ id }] = await db.rows<{ id: number | null }>("SELECT SCHEMA_ID(N'internal') AS id");
  if (id === null) return 0;
  try {
    // OBJECT_ID would hide the table from a login with no right to it, which should get a permission error instead.
    const [{ version }] = await db.rows<{ version: number | null }>(
      'SELECT MAX(version) AS version FROM internal.migrations WHERE applied_time IS NOT NULL',
    );
    return version ?? 0;
  } catch (error) {
    if (error instanceof TransientError) throw error;
    const { number = 0, message = '' } = driverErrorOf(error) ?? {};
    if (MISSING.includes(number) || /does not exist/.test(message)) return 0;
    throw error;
  }
}

export async function checkNoOldTable(db: Session, name: string): Promise<void> {
  const [{ id }] = await db.rows<{ id: number | null }>("SELECT OBJECT_ID(N'dbo.UsageLog', N'U') AS id");
  if (id !== null) throw new OldTableError(name);
}

/** The objects, schemas and roles that these scripts create without first looking whether they exist. */
function namesOf(scripts: Script[]): Set<string> {
  const names = new Set<string>();
  for (const { sql } of scripts) {
    const text = sql.replace(/--.*|[[\]"]/g, '').toLowerCase();
    for (const [, kind, name] of text.matchAll(/\bcreate\s+(table|view|function|procedure|schema|role)\s+([\w.]+)/g)) {
      if (kind === 'schema' || kind === 'role') names.add(`${kind} ${name}`);
      else if (!new RegExp(`object_id\\(n?'${name}'`).test(text)) names.add(name);
    }
  }
  return names;
}

/** Throws where a script would meet something that has one of our names and is not ours. */
export async function checkNamesFree(db: Session, database: string, upgrade: Upgrade): Promise<void> {
  const ours = namesOf(upgrade.scripts);
  for (const view of upgrade.droppedViews) ours.delete(view.toLowerCase());
  const first = upgrade.fromVersion === 0;
  const taken = (await db.rows<{ name: string; type: string }>(script('names')))
    .filter(({ name, type }) => {
      const key = name.toLowerCase();
      return ours.has(key) || (first && (key === 'dbo.usagelog' ? type.trim() !== 'U' : key === 'dbo.usagelog_legacy'));
    })
    .map(({ name }) => name);
  if (taken.length === 0) return;
  throw new EtlError(
    `The database ${database} has its own ${taken.sort().join(', ')}, and was left as it is. ` +
      'moss-etl needs that name: rename what has it, or choose another database with --db.',
  );
}
