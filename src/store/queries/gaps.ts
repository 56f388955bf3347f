// What the ledger knows to be missing from the table.
import { addDays, type Day } from '../../core/day.js';
import type { Log } from '../../model/log.js';
import { USAGE_LOG } from '../../model/table.js';
import { byDialect, dbo, type Statement, sql } from '../statement.js';

export type RejectedPart = Pick<
  Log,
  'file_id' | 'first_day' | 'last_day' | 'web_application' | 'path' | 'format' | 'last_offset' | 'record_count'
> & {
  state: 'open' | 'ignored' | 'dismissed';
  rejections: number;
  /** How many of them are spans, how long those are together, and how much of that lies between the log's records. */
  spans: number;
  span_bytes: number;
  inner_bytes: number;
};

/** Gives one row or none. Most databases have no rejection, and this is much quicker to plan than `rejectedParts`. */
export const anyRejection: Statement = byDialect({
  duckdb: sql`SELECT error_id FROM internal.rejections LIMIT 1`,
  mssql: sql`SELECT TOP (1) error_id FROM internal.rejections`,
});

/** For each log and state. Once a log is pruned whole, only what is still open counts. */
export const rejectedParts: Statement<RejectedPart> = sql`
  SELECT l.file_id, l.first_day, l.last_day, l.web_application, l.path, l.format, l.last_offset, l.record_count, r.state,
    COUNT(*) AS rejections, COUNT(r.bytes) AS spans, COALESCE(SUM(r.bytes), 0) AS span_bytes,
    COALESCE(SUM(CASE WHEN r.span_end <= l.last_offset THEN r.bytes END), 0) AS inner_bytes
  FROM (
    SELECT file_id, state, span_end, CASE WHEN code IN ('damaged', 'incomplete') THEN span_end - span_start END AS bytes
    FROM internal.rejections
    WHERE state IN ('open', 'ignored', 'dismissed')
  ) AS r
  JOIN internal.logs AS l ON l.file_id = r.file_id
  WHERE r.state = 'open' OR l.row_count > 0 OR l.pruned_count = 0
  GROUP BY l.file_id, l.first_day, l.last_day, l.web_application, l.path, l.format, l.last_offset, l.record_count, r.state
  ORDER BY l.first_day, l.file_id, r.state`;

/**
 * The files of closed days that hold nothing, beside logs that start with a banner of 300 bytes. WSS 2.0 writes no banner,
 * so there an empty log only had no hits.
 */
export const emptyFiles: Statement<{ path: string; day: Day }> = sql`
  SELECT f.path, f.day FROM internal.files AS f
  WHERE f.state = 'skipped' AND f.reason_code = 'not-written' AND f.size = 0 AND CAST(f.provisional AS int) = 0
    AND f.day IN (SELECT day FROM internal.files WHERE format = 'wss' AND first_offset >= 300)
  ORDER BY f.day, f.path`;

/** For each format, the totals of the logs that have no damage, from which the length of a usual record follows. */
export const soundLogTotals: Statement<Pick<Log, 'format'> & Record<'bytes' | 'records', number>> = sql`
  SELECT format, SUM(last_offset) AS bytes, SUM(record_count) AS records
  FROM internal.logs
  WHERE rejection_count = 0 AND record_count > 0
  GROUP BY format`;

/** The days on which the SSIS package has rows. */
export const legacyDays = (from: Day, to: Day): Statement<{ day: Day }> => sql`
  SELECT DISTINCT CAST("time" AS date) AS day FROM ${dbo(USAGE_LOG.name)}
  WHERE file_id IS NULL AND "time" >= ${`${from}T00:00:00`} AND "time" < ${`${addDays(to, 1)}T00:00:00`}`;

export type UnreadIisLog = Pick<Log, 'path' | 'server' | 'first_day' | 'last_day'>;

/** The logs with requests that the last load to read them has passed over for want of `--iis`. */
export const unreadIisLogs: Statement<UnreadIisLog> = sql`
  SELECT path, server, first_day, last_day FROM internal.files
  WHERE state = 'skipped' AND reason_code = 'not-asked-for' AND first_day IS NOT NULL
  ORDER BY path`;

/** Those of pruned logs too. */
export const loadedStretches: Statement<Pick<Log, 'server' | 'first_day' | 'last_day'>> =
  sql`SELECT DISTINCT server, first_day, last_day FROM internal.logs`;
