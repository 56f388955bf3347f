import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FOLDER, made } from './data.js';
import { here, runOnce, type Side } from './measure.js';

export const MOSS_ETL: string = here('../dist/cli/main.js');
export const SCRATCH_DB: string = join(FOLDER, 'scratch.duckdb');

/** Empties the scratch database, or makes it a copy of `start`. */
export function resetDb(start?: string): void {
  for (const path of [SCRATCH_DB, `${SCRATCH_DB}.wal`]) rmSync(path, { force: true });
  if (start) copyFileSync(start, SCRATCH_DB);
}

export function loading(label: string, source: string, inserted: number, more: Partial<Side> = {}): Side {
  const args = [MOSS_ETL, 'load', source, '--db', SCRATCH_DB, '--json', ...(more.args ?? [])];
  return { label, before: () => resetDb(), expect: `"inserted":${inserted},`, ...more, args };
}

/** A database that holds `source`. */
export function loadedDb(name: string, source: string): Promise<string> {
  return made(`${name}.duckdb`, (db) => void runOnce({ label: name, args: [MOSS_ETL, 'load', source, '--db', db] }));
}

export function rival(label: string, name: string, args: string[], expect: string): Side {
  return { label, before: () => resetDb(), args: [here(`./rivals/${name}.js`), ...args], expect };
}
