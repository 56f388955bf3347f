// Runs the usual commands once and saves the code cache. V8 compiles a function at its first call, so only a cache that
// is made afterwards holds what they need.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadBundle } from '../dist/cli/bundle.js';

const { runProgram, saveCodeCache } = loadBundle();
const folder = mkdtempSync(join(tmpdir(), 'moss-etl-build-'));
const [logs, db] = [join(folder, 'logs'), join(folder, 'usage.duckdb')];
// The builder's own database and settings file must play no part.
for (const name of Object.keys(process.env)) if (name.startsWith('MOSS_ETL_')) delete process.env[name];
process.chdir(folder);
try {
  for (const args of [
    ['sample', logs, '--days', '2', '--hits', '20'],
    ['load', logs, '--db', db, '--settle', '0', '--quiet'],
    ['status', '--db', db],
  ]) {
    await runProgram(args);
    if (process.exitCode) throw new Error(`"moss-etl ${args.join(' ')}" failed.`);
  }
  saveCodeCache();
} finally {
  process.chdir(tmpdir());
  rmSync(folder, { recursive: true });
}
