// `--log-retention`.
import { DAY_MS } from '../../core/day.js';
import type { Host } from '../../core/host.js';
import type { Database } from '../../store/database.js';
import { query, runForList, withList } from '../../store/sql.js';
import { DETAIL_IDS } from './recorder.js';

/** Below the 5,000 locks at which SQL Server locks the whole table. */
const ROWS_PER_DELETE = 4000;
/** A backlog is left for later runs after this long. */
const MOST_MILLISECONDS = 5000;

/**
 * Removes the messages of runs that ended more than `days` ago, and those runs too unless rows or the ledger point to
 * them. Gives how many runs it did. A run is marked last, so the next load finishes one that a kill left half done.
 */
export async function purgeOldRuns(db: Database, days: number, { clock, signal }: Host): Promise<number> {
  const start = clock.now();
  const before = new Date(start - days * DAY_MS);
  const goOn = (): boolean => !signal?.aborted && clock.now() - start < MOST_MILLISECONDS;
  let purged = 0;
  while (goOn()) {
    const ids = (await db.rows<{ operation_id: number }>(query('expired-runs'), { before })).map(
      (run) => run.operation_id,
    );
    if (ids.length === 0) break;
    const [needed] = withList(query('needed-runs'), ids);
    const kept = new Set((await db.rows<{ execution_id: number }>(needed)).map((run) => run.execution_id));
    const gone = ids.filter((id) => !kept.has(id));

    const remove = async (table: string, key: string, runs: number[], condition = ''): Promise<boolean> => {
      const rows = `SELECT ${key} FROM internal.${table} WHERE execution_id IN (@list)${condition}`;
      const batch = `${rows} ORDER BY ${key} OFFSET 0 ROWS FETCH NEXT ${ROWS_PER_DELETE} ROWS ONLY`;
      for (const statement of withList(
        `DELETE FROM internal.${table} WHERE execution_id IN (@list) AND ${key} IN (${batch})`,
        runs,
      )) {
        while ((await db.run(statement)) === ROWS_PER_DELETE) if (!goOn()) return false;
      }
      return true;
    };
    for (const [table, key] of Object.entries(DETAIL_IDS)) {
      // The times of Package, Find and Files stay as long as their run does.
      if (!(await remove(table, key, ids, table === 'executable_statistics' ? ' AND pass IS NOT NULL' : '')))
        return purged;
    }
    await db.transaction(async (session) => {
      for (const table of ['executable_statistics', 'execution_parameter_values', 'audit']) {
        await runForList(session, `DELETE FROM internal.${table} WHERE execution_id IN (@list)`, gone);
      }
      await runForList(session, 'DELETE FROM internal.operations WHERE operation_id IN (@list)', gone);
      await runForList(session, query('mark-purged'), [...kept], { purged_time: new Date(start) });
    });
    purged += ids.length;
  }
  return purged;
}
