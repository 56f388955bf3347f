// SSIS's log table, which the log provider `sql` writes to.
import { dbo, type Statement, sql } from '../statement.js';

const TABLE = dbo('sysssislog');

export const findLogTable = (): Statement<{ found: number }> => sql`
  SELECT 1 AS found FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_NAME = 'sysssislog' AND TABLE_SCHEMA IN ('dbo', 'main')`;

/** Returns no rows. It fails if the table lacks one of SSIS's columns. */
export const checkLogColumns = (): Statement => sql`
  SELECT id, event, computer, operator, source, sourceid, executionid, starttime, endtime, datacode, databytes, message
  FROM ${TABLE}
  WHERE 1 = 0`;

export const lastLogId = (): Statement<{ last_id: number }> =>
  sql`SELECT coalesce(max(id), 0) AS last_id FROM ${TABLE}`;

export const countEntriesAfter = (
  id: number,
  entry: { event: string; executionid: string; sourceid: string },
): Statement<{ entries: number }> => sql`
  SELECT COUNT(*) AS entries
  FROM ${TABLE}
  WHERE id > ${id} AND event = ${entry.event} AND executionid = ${entry.executionid} AND sourceid = ${entry.sourceid}`;
