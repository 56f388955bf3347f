// How loading is going: for `status` and `--alert-after`.
import { addDays, type Day } from '../../core/day.js';
import { IIS_LOG, USAGE_LOG } from '../../model/table.js';
import { dbo, type Fragment, joined, type Statement, sql } from '../statement.js';
import type { OpenRun } from './runs.js';

const IS_LOAD = sql`operation_type = 200`;

export interface LastLoad extends OpenRun {
  status_name: string;
  end_time: Date | null;
  row_count: number;
}

const loadsFrom = (firstId: Fragment): Statement<LastLoad> => sql`
  SELECT o.operation_id, s.status_name, o.start_time, o.end_time, o.machine_name, a.row_count, o.execution_guid,
    o.process_id, o.process_scope
  FROM internal.operations AS o
  JOIN catalog.statuses AS s ON s.status = o.status
  JOIN internal.audit AS a ON a.execution_id = o.operation_id
  WHERE o.operation_id >= (${firstId})
  ORDER BY o.operation_id DESC`;

export const lastLoad = (): Statement<LastLoad> =>
  loadsFrom(sql`SELECT MAX(operation_id) FROM internal.operations WHERE ${IS_LOAD}`);

/** The last load that succeeded (7) or completed (9), and all after it. The newest comes first. */
export const loadsSinceSuccess = (): Statement<LastLoad> =>
  loadsFrom(sql`SELECT COALESCE(MAX(operation_id), 0) FROM internal.operations WHERE ${IS_LOAD} AND status IN (7, 9)`);

/** When each machine first and last began a load. The caller folds the names, since LOWER follows the collation. */
export const loadTimes = (): Statement<{ machine_name: string; first_time: Date; last_time: Date }> => sql`
  SELECT machine_name, MIN(start_time) AS first_time, MAX(start_time) AS last_time
  FROM internal.operations
  WHERE ${IS_LOAD}
  GROUP BY machine_name
  ORDER BY MIN(start_time)`;

/** Each machine's first load of a source, the earliest first. A run's sources are stored as JSON. */
export const firstSearches = (source: string): Statement<{ machine_name: string; start_time: Date }> => sql`
  SELECT o.machine_name, MIN(o.start_time) AS start_time
  FROM internal.operations AS o
  JOIN internal.execution_parameter_values AS p ON p.execution_id = o.operation_id
  WHERE ${IS_LOAD} AND p.parameter_name = 'sources'
    AND p.parameter_value LIKE ${`%${JSON.stringify(source).replace(/[!%_[]/g, '!$&')}%`} ESCAPE '!'
  GROUP BY o.machine_name
  ORDER BY MIN(o.start_time)`;

export interface ServerActivity {
  /** In lower case; '' for no name. */
  server_key: string;
  server: string | null;
  /** Its last day that has rows. */
  last_day: Day | null;
  new_hits_time: Date | null;
}

export const serverActivity = (): Statement<ServerActivity> => sql`
  SELECT l.server_key, l.server, l.last_day, f.new_hits_time
  FROM (
    SELECT LOWER(COALESCE(server, '')) AS server_key, MIN(server) AS server,
      MAX(CASE WHEN row_count > 0 THEN last_day END) AS last_day
    FROM internal.logs
    GROUP BY LOWER(COALESCE(server, ''))
  ) AS l
  LEFT JOIN (
    SELECT LOWER(COALESCE(g.server, '')) AS server_key, MAX(p.new_hits_time) AS new_hits_time
    FROM internal.files AS p
    JOIN internal.logs AS g ON g.file_id = p.file_id
    GROUP BY LOWER(COALESCE(g.server, ''))
  ) AS f ON f.server_key = l.server_key
  ORDER BY l.server_key`;

/** A server's newest hit, given its last day. With both `file_id` and `time`, no form of the table is read whole. */
export function newestHit(serverKey: string, lastDay: Day): Statement<{ hit_time: string | null }> {
  const ofTables = [USAGE_LOG, IIS_LOG].map(
    ({ name }) => sql`
      SELECT (
        SELECT MAX(u."time") FROM ${dbo(name)} AS u
        WHERE u.file_id = l.file_id AND u."time" >= ${`${addDays(lastDay, -2)}T00:00:00`}
      ) AS hit_time
      FROM internal.logs AS l
      WHERE l.last_day >= ${lastDay} AND LOWER(COALESCE(l.server, '')) = ${serverKey}`,
  );
  return sql`SELECT MAX(hit_time) AS hit_time FROM (${joined(ofTables, ' UNION ALL ')}) AS newest`;
}

/** Files that are loaded, and stay in place because of a fault. */
export const unretiredCount = (): Statement<{ total: number }> => sql`
  SELECT COUNT(*) AS total FROM internal.files
  WHERE state = 'loaded' AND reason_code IN ('not-archived', 'not-deleted', 'rows-differ')`;
