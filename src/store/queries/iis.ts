// What the report and the gaps need to know of IIS logs. These need no more than the role etl_reader.
import type { Day } from '../../core/day.js';
import { IIS_LOG } from '../../model/table.js';
import { dbo, type Statement, sql } from '../statement.js';

export const hasIisRows: Statement<{ found: number }> =
  sql`SELECT CASE WHEN EXISTS (SELECT 1 FROM ${dbo(IIS_LOG.name)}) THEN 1 ELSE 0 END AS found`;

export const managedPaths: Statement<{ path: string }> = sql`SELECT path FROM internal.managed_paths ORDER BY path`;

export const deleteManagedPath = (path: string): Statement =>
  sql`DELETE FROM internal.managed_paths WHERE path = ${path}`;

export interface UnplacedHost {
  host_key: string;
  /** 1 when it has no name, and `host_key` is its folder's. */
  is_unknown: number;
  first_day: Day;
  last_day: Day;
  hits: number;
}

/** The hosts that have no name, and those that no usage log has although there are usage logs of their days. */
export const unplacedHosts: Statement<UnplacedHost> = sql`
  SELECT host_key, is_unknown, MIN(day) AS first_day, MAX(day) AS last_day, SUM(hits) AS hits
  FROM internal.iis_days
  WHERE is_unknown = 1 OR (is_matched = 0 AND is_usage_day = 1)
  GROUP BY host_key, is_unknown
  ORDER BY host_key`;

/**
 * On DuckDB, 0 where `unplacedHosts` can have no row: there are no usage logs, and every host has a name.
 * DuckDB answers this mostly from its statistics, while `unplacedHosts` reads every IIS row.
 * It must find every host that `internal.iis_days` takes for unknown, such as one that is only a default port.
 */
export const mayHaveUnplacedHosts: Statement<{ found: number }> = sql`
  SELECT CAST(
    EXISTS (FROM UsageLog)
    OR EXISTS (FROM IisLog WHERE host IS NULL AND file_id NOT IN (SELECT file_id FROM internal.logs WHERE host IS NOT NULL))
    OR EXISTS (FROM IisLog WHERE host IN ('', ':80', ':443'))
  AS INTEGER) AS found`;

export interface LeftOutRequests {
  file_id: number;
  day: Day;
  server: string | null;
  web_application: string;
  hits: number;
}

/** The requests of each log and day that no figure counts, since usage logs are taken to hold them. */
export const leftOutRequests: Statement<LeftOutRequests> = sql`
  SELECT file_id, day, server, web_application, SUM(hits) AS hits
  FROM internal.iis_days
  WHERE is_covered = 1
  GROUP BY file_id, day, server, web_application
  ORDER BY day, file_id`;
