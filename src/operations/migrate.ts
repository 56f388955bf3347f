import type { Host } from '../core/host.js';
import { dueMigrations } from '../db/migrations.js';
import { connect, NoDatabaseError } from '../db/open.js';
import { patienceOf, type Settings } from '../settings/settings.js';
import { recorded } from './recorded.js';

/** The SQL that `migrate` would run. It creates and changes nothing. */
export async function migrationScript(settings: Settings, host: Host): Promise<string> {
  const db = await connect(settings.db, 'read', patienceOf(settings, host)).catch((error: unknown) => {
    if (!(error instanceof NoDatabaseError)) throw error;
  });
  const version = db ? await db.schemaVersion().finally(() => db.close()) : 0;
  const scripts = dueMigrations(settings.db, version).map(({ file, sql }) => `-- ${file}\nBEGIN;\n${sql}COMMIT;\n`);
  return scripts.join('\n') || `-- The schema is up to date, at version ${version}.\n`;
}

export async function runMigration(settings: Settings, host: Host): Promise<string> {
  const db = await connect(settings.db, 'create', patienceOf(settings, host));
  try {
    const before = await db.schemaVersion();
    const due = dueMigrations(db, before);
    if (due.length === 0) return `The schema of ${db.name} is up to date, at version ${before}.`;
    await db.upgrade();
    const done = before === 0 ? 'Created the schema' : `Upgraded the schema from version ${before}`;
    const outcome = `${done} in ${db.name}. It is at version ${due[due.length - 1].version}.`;
    return await recorded('migrate', db, settings, host, async () => outcome);
  } finally {
    await db.close();
  }
}
