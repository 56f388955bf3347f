import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Run } from '../catalog/run.js';
import { describeError, EtlError } from '../core/errors.js';
import type { Host } from '../core/host.js';
import { counted } from '../core/text.js';
import type { Database } from '../db/database.js';
import { dueMigrations } from '../db/migrations.js';
import { connect, NoDatabaseError } from '../db/open.js';
import { checkLoadable, patienceOf, type Settings } from '../settings/settings.js';
import { findFiles, type Source } from '../source/find.js';
import { checkArchive, nearestExisting } from '../source/retire.js';

export interface Check {
  ok: boolean;
  message: string;
}

/** Runs every check, also after one has failed. A database that exists and is up to date records the run. */
export async function runValidation(settings: Settings, host: Host): Promise<Check[]> {
  if (settings.sources.length > 0) checkLoadable(settings);
  const run = await Run.begin('validate', settings, host);
  const checks: Check[] = [{ ok: true, message: 'The settings are valid.' }];
  const attempt = async (check: () => Promise<string>): Promise<void> => {
    try {
      checks.push({ ok: true, message: await check() });
    } catch (error) {
      checks.push({ ok: false, message: describeError(error) });
      run.root.emit('OnError', describeError(error));
    }
  };

  run.root.emit('OnPreValidate', '');
  let archive: string | undefined;
  if (settings.archive !== undefined) {
    const given = settings.archive;
    await attempt(async () => {
      archive = await checkArchive(given);
      return `The archive ${given} can be written to.`;
    });
  }
  for (const source of settings.sources) await attempt(() => checkSource(source, archive, settings));
  let db: Database | undefined;
  await attempt(async () => {
    db = await connect(settings.db, 'write', patienceOf(settings, host)).catch((error: unknown) => {
      if (error instanceof NoDatabaseError) return undefined;
      throw error;
    });
    return db ? checkSchema(db, run, settings) : checkCreatable(settings.db.name);
  });
  run.root.emit('OnPostValidate', '');

  const failed = checks.filter((check) => !check.ok).length;
  await run.end(
    failed > 0 ? 'failure' : 'success',
    failed > 0 ? `${counted(failed, 'check')} failed.` : 'All checks passed.',
  );
  await db?.close();
  return checks;
}

async function checkSource(source: Source, archive: string | undefined, { retirement }: Settings): Promise<string> {
  const { files, problems } = await findFiles([source], archive);
  if (problems.length > 0) throw new EtlError(problems[0].message);
  for (const folder of source.retire ? new Set(files.map((file) => dirname(file.path))) : []) {
    await access(folder, constants.W_OK).catch((error: unknown) => {
      throw new EtlError(`The files in ${folder} can't be ${retirement}d: ${describeError(error)}.`);
    });
  }
  return `The source ${source.path} has ${counted(files.length, '.log file')}.`;
}

async function checkSchema(db: Database, run: Run, { dryRun }: Settings): Promise<string> {
  const version = await db.schemaVersion();
  if (dueMigrations(db, version).length > 0) {
    return `The database ${db.name} is in reach. The next load will ${version === 0 ? 'create' : 'upgrade'} its schema.`;
  }
  if (!dryRun) await run.record(db);
  return `The database ${db.name} is ready.`;
}

async function checkCreatable(path: string): Promise<string> {
  try {
    await access((await nearestExisting(dirname(path)))[0], constants.W_OK);
  } catch (error) {
    throw new EtlError(`The database ${path} can't be created: ${describeError(error)}.`);
  }
  return `The database ${path} does not exist yet. The first load will create it.`;
}
