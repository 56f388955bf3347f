import { installedViews, withNewViews } from '../../src/store/migrations.js';
import { batchesOf } from '../../src/store/mssql/scripts.js';
import { onDatabase } from './stores.js';

/** Runs what an upgrade runs, with `between` in place of its numbered scripts. `edit` changes each script's text first. */
export function createViewsAgain(db, { between = [], edit = (sql) => sql } = {}) {
  return onDatabase(db, 'write', async (database) => {
    const changes = between.map((sql) => ({ file: 'A change', sql }));
    const scripts = withNewViews(database.dialect, changes, await installedViews(database, database.dialect));
    await database.transaction(async (session) => {
      for (const batch of scripts.flatMap(({ sql }) => batchesOf(edit(sql)))) {
        await (database.dialect === 'mssql' ? session.script(batch) : session.run(batch));
      }
    });
  });
}
