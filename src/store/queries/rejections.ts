// The error queue.
import type { Day } from '../../core/day.js';
import type { Log } from '../../model/log.js';
import type { Rejection, RejectionCode, RejectionState } from '../../model/rejection.js';
import { allOf, byDialect, keyList, type Statement, sql } from '../statement.js';

export const rejectionsInRange = (fileId: number, from: number, to: number): Statement<Omit<Rejection, 'log'>> => sql`
  SELECT error_id, file_offset, span_start, span_end, code, state
  FROM internal.rejections
  WHERE file_id = ${fileId} AND span_end > ${from} AND span_start < ${to}`;

export const firstRejectedEncoding = (fileId: number): Statement<{ encoding: string }> => sql`
  SELECT encoding FROM internal.rejections
  WHERE file_id = ${fileId} AND code IN ('encoding', 'truncation') AND encoding IS NOT NULL
  ORDER BY error_id OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY`;

/** For each log, where its first open or ignored rejection starts. */
export const firstUnsettled = (): Statement<{ file_id: number; span_start: number }> => sql`
  SELECT file_id, MIN(span_start) AS span_start FROM internal.rejections WHERE state IN ('open', 'ignored') GROUP BY file_id`;

/** `note` says how a person's command closed them. A load gives none. */
export const closeRejections = (
  ids: number[],
  state: RejectionState,
  note: string | undefined,
  run: number,
): Statement =>
  sql`
    UPDATE internal.rejections
    SET state = ${state}, closed_execution_id = ${run} ${note === undefined ? sql`` : sql`, closed_note = ${note}`}
    WHERE error_id IN (${keyList(ids)})`;

export type StoredRejection = Omit<Rejection, 'log'> &
  Pick<Log, 'file_id' | 'day' | 'first_day' | 'last_day' | 'format' | 'layout' | 'encodings'> & {
    path: string;
    column_name: string | null;
    /** Null for one that version 0.1.0 stored, unless its code is `encoding`. */
    encoding: string | null;
    raw_bytes: Buffer;
  };

export const storedRejections = (ids: number[]): Statement<StoredRejection> => sql`
  SELECT r.error_id, r.file_id, r.path, r.file_offset, r.span_start, r.span_end, r.code, r.column_name, r.state,
    r.encoding, r.raw_bytes, l.day, l.first_day, l.last_day, l.format, COALESCE(r.layout, l.layout) AS layout, l.encodings
  FROM internal.rejections AS r
  JOIN internal.logs AS l ON l.file_id = r.file_id
  WHERE r.error_id IN (${keyList(ids)})
  ORDER BY r.file_id, r.file_offset`;

export interface RejectionFilter {
  state?: RejectionState;
  errorId?: number;
  run?: number;
  code?: RejectionCode;
  fileId?: number;
  /** It stands for each rejection of its log. */
  path?: string;
}

export type ListedRejection = {
  error_id: number;
  path: string;
  file_offset: number;
  code: RejectionCode;
  column: string | null;
  message: string;
  execution_id: number;
  file_id: number;
  day: Day;
  state: RejectionState;
  closed_by: string | null;
  closed_time: Date | null;
  closed_execution_id: number | null;
  closed_note: string | null;
};

export const listedRejections = (only: RejectionFilter): Statement<ListedRejection> => sql`
  SELECT r.error_id, r.path, r.file_offset, r.code, r.column_name AS "column", r.message, r.execution_id, r.file_id, l.day,
    r.state, o.caller_name AS closed_by, o.start_time AS closed_time, r.closed_execution_id, r.closed_note
  FROM internal.rejections AS r
  JOIN internal.logs AS l ON l.file_id = r.file_id
  LEFT JOIN internal.operations AS o ON o.operation_id = r.closed_execution_id
  WHERE ${allOf(
    only.state && sql`r.state = ${only.state}`,
    only.errorId !== undefined && sql`r.error_id = ${only.errorId}`,
    only.run !== undefined && sql`r.execution_id = ${only.run}`,
    only.code && sql`r.code = ${only.code}`,
    only.fileId !== undefined && sql`r.file_id = ${only.fileId}`,
    only.path !== undefined &&
      sql`r.path = ${only.path} OR r.file_id IN (
        SELECT f.file_id FROM internal.files AS f WHERE f.path = ${only.path} OR f.archive_path = ${only.path})`,
  )}
  ORDER BY r.error_id`;

export type RejectionCount = Pick<Log, 'file_id' | 'day' | 'path'> & {
  state: 'open' | 'ignored' | 'dismissed';
  rejections: number;
};

/** For each log, the rejections whose bytes the table does not hold as they were written. */
export const unloadedRejections = (): Statement<RejectionCount> => sql`
  SELECT r.file_id, l.day, l.path, r.state, COUNT(*) AS rejections
  FROM internal.rejections AS r
  JOIN internal.logs AS l ON l.file_id = r.file_id
  WHERE r.state IN ('open', 'dismissed', 'ignored')
  GROUP BY r.file_id, l.day, l.path, r.state
  ORDER BY r.file_id, r.state`;

export const fixCount = (fileId: number): Statement<{ fixes: number }> =>
  sql`SELECT COUNT(*) AS fixes FROM internal.rejections WHERE file_id = ${fileId} AND state = 'fixed'`;

export const deleteRejectionsOfLog = (fileId: number): Statement =>
  sql`DELETE FROM internal.rejections WHERE file_id = ${fileId}`;

/** The rejections of earlier days that still have their bytes. SQL Server would compare zeros as equal to no bytes. */
export const rejectionsWithBytes = (before: Day): Statement<Pick<Rejection, 'error_id' | 'state'>> => sql`
  SELECT r.error_id, r.state
  FROM internal.rejections AS r
  JOIN internal.logs AS l ON l.file_id = r.file_id
  WHERE l.day < ${before} AND ${byDialect({ duckdb: sql`octet_length`, mssql: sql`DATALENGTH` })}(r.raw_bytes) > 0`;

/** The note of a fix holds the record's values, so `note` takes its place. */
export const removeBytes = (ids: number[], note: string): Statement => sql`
  UPDATE internal.rejections
  SET raw_bytes = ${Buffer.alloc(0)}, closed_note = CASE WHEN state = 'fixed' THEN ${note} ELSE closed_note END
  WHERE error_id IN (${keyList(ids)}) AND state <> 'open'`;
