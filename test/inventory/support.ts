import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '../../src/core/clock.js';
import { importInventory, planImport } from '../../src/inventory/import.js';
import { resolveSettings } from '../../src/settings/settings.js';
import { loadHits } from '../report/support.js';
import { put, tempFolder } from '../support/folders.js';
import { onDatabase } from '../support/stores.js';

/** Imports a file with this content over an open connection, and gives what the command would print. */
export async function importOn(database, kind, content, { dateOrder, ...flags } = {}) {
  const path = put(join(tempFolder(), 'list'), content);
  const settings = await resolveSettings({ dateOrder }, {});
  const host = { clock: systemClock, stderr: { terminal: false, write: () => undefined } };
  return (await importInventory(database, settings, host, planImport(kind, [path], flags))).join('\n');
}

/** `lists` has a file's content for each kind. */
export function importAll(db, lists, flags = {}) {
  return onDatabase(db, 'write', async (database) => {
    const said = {};
    for (const [kind, content] of Object.entries(lists)) said[kind] = await importOn(database, kind, content, flags);
    return said;
  });
}

/** Gives a function that fills a new database with these hits and lists. Each DuckDB file after the first is a copy. */
export function farmOf(hits, lists) {
  let first: { bytes: Buffer; said: Record<string, string> } | undefined;
  return async (db) => {
    const isFile = db.endsWith('.duckdb');
    if (isFile && first) {
      writeFileSync(db, first.bytes);
      return { db, said: first.said };
    }
    const said = await importAll(await loadHits(db, hits), lists);
    if (isFile) first = { bytes: readFileSync(db), said };
    return { db, said };
  };
}

export const lines = (...all) => `${all.join('\r\n')}\r\n`;
