import { join } from 'node:path';
import { systemClock } from '../../src/core/clock.js';
import { importInventory, planImport } from '../../src/inventory/import.js';
import { resolveSettings } from '../../src/settings/settings.js';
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

export const lines = (...all) => `${all.join('\r\n')}\r\n`;
