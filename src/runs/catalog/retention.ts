// `--log-retention`.
import { DAY_MS } from '../../core/day.js';
import type { Host } from '../../core/host.js';
import type { Database } from '../../store/database.js';
import {
  DETAIL_IDS,
  type DetailTable,
  deleteDetails,
  deleteRuns,
  expiredRuns,
  markPurged,
  runsToKeep,
} from '../../store/queries/runs.js';

/** Below the 5,000 locks at which SQL Server locks the whole table. */
const ROWS_PER_DELETE = 4000;
/** A backlog is left for later runs after this long. */
const MOST_MILLISECONDS = 5000;

/**
 * Removes the messages of runs that ended more than `days` ago, and the runs themselves unless hits or the ledger refer to
 * them. Returns the number of runs purged. A run is marked as purged last, so the next load finishes what a kill left.
 */
export async function purgeOldRuns(db: Database, days: number, { clock, signal }: Host): Promise<number> {
  const start = clock.now();
  const hasTime = (): boolean => !signal?.aborted && clock.now() - start < MOST_MILLISECONDS;
  let purged = 0;
  while (hasTime()) {
    const ids = (await db.rows(expiredRuns(new Date(start - days * DAY_MS)))).map((run) => run.operation_id);
    if (ids.length === 0) break;
    const kept = (await db.rows(runsToKeep(ids))).map((run) => run.execution_id);
    const unused = ids.filter((id) => !kept.includes(id));

    for (const table of Object.keys(DETAIL_IDS) as DetailTable[]) {
      while ((await db.run(deleteDetails(table, ids, ROWS_PER_DELETE))) === ROWS_PER_DELETE) {
        if (!hasTime()) return purged;
      }
    }
    await db.transaction(async (session) => {
      if (unused.length > 0) for (const statement of deleteRuns(unused)) await session.run(statement);
      if (kept.length > 0) await session.run(markPurged(kept, new Date(start)));
    });
    purged += ids.length;
  }
  return purged;
}
