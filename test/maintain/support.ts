import { join } from 'node:path';
import { systemClock } from '../../src/core/clock.js';
import { verify } from '../../src/maintain/verify/verify.js';
import { acceptFile } from '../../src/service/accept.js';
import { resolveSettings } from '../../src/settings/settings.js';
import { tempFolder } from '../support/folders.js';
import { inProcess } from '../support/in-process.js';
import { fakeClock, load, onDatabase, rowCount, select } from '../support/stores.js';

const SILENT = { terminal: false, write: () => undefined };

/** An empty database and a folder for logs, with short ways to work on them. */
export async function farm(fresh) {
  const db = await fresh();
  const folder = tempFolder();
  const logs = join(folder, 'logs');
  return {
    db,
    folder,
    logs,
    async load(options = {}, host = {}) {
      const result = await load({ db, sources: [logs], ...options }, host);
      if (result.status === 'failed') throw new Error(result.said);
      return result;
    },
    async accept(path) {
      return acceptFile(await resolveSettings({ db }, {}), { clock: systemClock, stderr: SILENT }, path);
    },
    cli: (...args) => inProcess([...args, '--db', db]),
    select: (sql) => select(db, sql),
    rows: () => rowCount(db),
    byHand: (sql) => onDatabase(db, 'write', (database) => database.run(sql)),
    /** What `verify` finds, as `kind count`. */
    async findings(sources = [], options = {}) {
      const check = (database, settings, host) => verify(database, settings, host, { sources: settings.sources });
      const { findings } = await this.call(check, { sources, ...options });
      return findings.map(({ kind, count }) => `${kind} ${count ?? ''}`.trim()).sort();
    },
    /** Calls an operation in this process, with the database, the settings and a host. */
    async call(operation, options = {}, host = {}) {
      const settings = await resolveSettings({ db, timezone: 'UTC', ...options }, {});
      const quiet = { clock: fakeClock(), stderr: SILENT, ...host };
      return onDatabase(db, 'write', (database) => operation(database, settings, quiet));
    },
  };
}
