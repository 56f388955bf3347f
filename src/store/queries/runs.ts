// The catalog of runs: recording a run, removing old ones, and reading them back for `moss-etl runs`.
import { allOf, type Fragment, keyList, type Statement, sql, verbatim } from '../statement.js';

function firstRows(count: number): Fragment {
  return sql`OFFSET 0 ROWS FETCH NEXT ${count} ROWS ONLY`;
}

// Recording a run

export interface RowCounts {
  inserted: number;
  bounced: number;
  rejected: number;
}

export const findRun = (runId: number, guid: string): Statement<{ operation_id: number }> => sql`
  SELECT operation_id FROM internal.operations WHERE operation_id = ${runId} AND execution_guid = ${guid}`;

export const addCounts = (runId: number, counts: RowCounts, batches: number): Statement => sql`
  UPDATE internal.audit
  SET row_count = row_count + ${counts.inserted},
    rows_bounced = rows_bounced + ${counts.bounced},
    rows_rejected = rows_rejected + ${counts.rejected},
    batch_count = batch_count + ${batches}
  WHERE execution_id = ${runId}`;

export const batchCount = (runId: number): Statement<{ batch_count: number }> => sql`
  SELECT batch_count FROM internal.audit WHERE execution_id = ${runId}`;

/** Counts one more write of the run's messages. It changes no row unless exactly `earlier` writes were counted before. */
export const countFlush = (runId: number, earlier: number): Statement => sql`
  UPDATE internal.operations SET flush_count = ${earlier + 1} WHERE operation_id = ${runId} AND flush_count = ${earlier}`;

export const endRun = (runId: number, status: number, outcome: string, time: Date): Statement => sql`
  UPDATE internal.operations SET status = ${status}, end_time = ${time}, outcome = ${outcome} WHERE operation_id = ${runId}`;

export interface OpenRun {
  operation_id: number;
  execution_guid: string;
  machine_name: string;
  process_id: number;
  process_scope: string | null;
  start_time: Date;
}

/** The runs whose status is 2, running. */
export const openRuns = (): Statement<OpenRun> => sql`
  SELECT operation_id, execution_guid, machine_name, process_id, process_scope, start_time
  FROM internal.operations
  WHERE status = 2`;

/** Sets status 6, ended unexpectedly. The end time is that of the run's last message. */
export const markEndedUnexpectedly = (runId: number): Statement => sql`
  UPDATE internal.operations
  SET status = 6,
    end_time = coalesce((SELECT max(message_time) FROM internal.event_messages WHERE execution_id = ${runId}), start_time)
  WHERE operation_id = ${runId} AND status = 2`;

// Removing old runs

/** The tables of a run's details, each with its id column. */
export const DETAIL_IDS = {
  event_messages: 'event_message_id',
  event_message_context: 'context_id',
  executable_statistics: 'statistics_id',
  execution_component_phases: 'phase_stats_id',
  execution_data_statistics: 'data_stats_id',
} as const;
export type DetailTable = keyof typeof DETAIL_IDS;

/** The next 100 loads, validations and migrations. The record of a prune, forget, fix or dismissal never expires. */
export const expiredRuns = (endedBefore: Date): Statement<{ operation_id: number }> => sql`
  SELECT operation_id
  FROM internal.operations
  WHERE purged_time IS NULL AND end_time < ${endedBefore} AND operation_type IN (200, 301, 1001)
  ORDER BY operation_id
  ${firstRows(100)}`;

/** Which of these runs are migrations, or are referred to by hits or the ledger. The counts spare a scan of UsageLog. */
export function runsToKeep(runIds: number[]): Statement<{ execution_id: number }> {
  const ids = keyList(runIds);
  return sql`
    SELECT execution_id FROM internal.audit WHERE execution_id IN (${ids}) AND row_count > 0
    UNION SELECT execution_id FROM internal.logs WHERE execution_id IN (${ids})
    UNION SELECT execution_id FROM internal.files WHERE execution_id IN (${ids})
    UNION SELECT execution_id FROM internal.rejections WHERE execution_id IN (${ids})
    UNION SELECT closed_execution_id FROM internal.rejections WHERE closed_execution_id IN (${ids})
    UNION SELECT operation_id FROM internal.operations WHERE operation_id IN (${ids}) AND operation_type = 1001`;
}

/** Deletes up to `most` rows. The times of the steps Package, Find and Files, which have no pass, stay with their run. */
export function deleteDetails(table: DetailTable, runIds: number[], most: number): Statement {
  const [name, id] = [verbatim(`internal.${table}`), verbatim(DETAIL_IDS[table])];
  const expired = allOf(
    sql`execution_id IN (${keyList(runIds)})`,
    table === 'executable_statistics' && sql`pass IS NOT NULL`,
  );
  return sql`
    DELETE FROM ${name}
    WHERE ${expired} AND ${id} IN (SELECT ${id} FROM ${name} WHERE ${expired} ORDER BY ${id} ${firstRows(most)})`;
}

/** Deletes what `deleteDetails` leaves of these runs. */
export function deleteRuns(runIds: number[]): Statement[] {
  const ids = keyList(runIds);
  return [
    sql`DELETE FROM internal.executable_statistics WHERE execution_id IN (${ids})`,
    sql`DELETE FROM internal.execution_parameter_values WHERE execution_id IN (${ids})`,
    sql`DELETE FROM internal.audit WHERE execution_id IN (${ids})`,
    sql`DELETE FROM internal.operations WHERE operation_id IN (${ids})`,
  ];
}

export const markPurged = (runIds: number[], time: Date): Statement => sql`
  UPDATE internal.operations SET purged_time = ${time} WHERE operation_id IN (${keyList(runIds)})`;

// Reading runs. These go through the views, which show a login only the runs that it may see.

export interface StoredRun {
  execution_id: number;
  operation_type: number;
  status: string;
  start_time: Date;
  end_time: Date | null;
  /** Only a load has these four counts. */
  rows_read: number | null;
  rows_inserted: number | null;
  rows_bounced: number | null;
  rows_rejected: number | null;
  package_name: string;
  caller_name: string;
  machine_name: string;
  process_id: number;
  execution_guid: string;
  version: string;
  outcome: string | null;
  purged_time: Date | null;
}

/** With `runId`, only that run. */
export const newestRuns = (most: number, runId?: number): Statement<StoredRun> => sql`
  SELECT o.operation_id AS execution_id, o.operation_type, s.status_name AS status, o.start_time, o.end_time,
    a.rows_read, a.row_count AS rows_inserted, a.rows_bounced, a.rows_rejected,
    o.object_name AS package_name, o.caller_name, o.machine_name, o.process_id, o.operation_guid AS execution_guid,
    o.version, o.outcome, o.purged_time
  FROM "catalog".operations AS o
  JOIN "catalog".statuses AS s ON s.status = o.status
  LEFT JOIN "catalog".audit AS a ON a.execution_id = o.operation_id
  WHERE ${allOf(runId !== undefined && sql`o.operation_id = ${runId}`)}
  ORDER BY o.operation_id DESC
  ${firstRows(most)}`;

export interface RunMessage {
  message_time: Date;
  event_name: string;
  execution_path: string;
  message: string;
}

// SSIS's message types: 70 information, 100 query cancel, 110 warning, 120 error. Source type 30 is the step Package.

/** For a failed run, the error that Package logged comes first: an earlier one is about a file, and the run went on. */
export const firstError = (runId: number, runFailed: boolean): Statement<RunMessage> => sql`
  SELECT message_time, event_name, execution_path, message
  FROM "catalog".event_messages
  WHERE operation_id = ${runId} AND message_type = 120
  ORDER BY ${verbatim(runFailed ? 'CASE WHEN message_source_type = 30 THEN 0 ELSE 1 END,' : '')} event_message_id
  ${firstRows(1)}`;

const IS_IMPORTANT = sql`message_type IN (100, 110, 120) OR (message_type = 70 AND message_source_name IN ('Package', 'Find'))`;

/** Without `all`, only the problems and the information that is about the whole run. */
export const runMessages = (runId: number, all: boolean, most: number): Statement<RunMessage> => sql`
  SELECT message_time, event_name, execution_path, message
  FROM "catalog".event_messages
  WHERE ${allOf(sql`operation_id = ${runId}`, !all && IS_IMPORTANT)}
  ORDER BY event_message_id
  ${firstRows(most)}`;

export interface StepPasses {
  executable_id: number;
  passes: number;
  start_time: Date;
  end_time: Date;
  failed: number;
  completed: number;
  canceled: number;
}

/** Each step of a run, with its passes added up. */
export const runSteps = (runId: number): Statement<StepPasses> => sql`
  SELECT executable_id, COUNT(*) AS passes, min(start_time) AS start_time, max(end_time) AS end_time,
    SUM(CASE execution_result WHEN 1 THEN 1 ELSE 0 END) AS failed,
    SUM(CASE execution_result WHEN 2 THEN 1 ELSE 0 END) AS completed,
    SUM(CASE execution_result WHEN 3 THEN 1 ELSE 0 END) AS canceled
  FROM "catalog".executable_statistics
  WHERE execution_id = ${runId}
  GROUP BY executable_id`;

export interface SlowPass {
  execution_path: string;
  duration_ms: number;
  /** The first message of the pass, which names its file. */
  message: string | null;
}

/** The five longest passes of the steps Load and Retire. */
export const slowestPasses = (runId: number): Statement<SlowPass> => sql`
  SELECT t.execution_path, t.execution_duration AS duration_ms,
    (SELECT m.message FROM "catalog".event_messages AS m WHERE m.event_message_id = (
      SELECT min(f.event_message_id) FROM "catalog".event_messages AS f
      WHERE f.operation_id = ${runId} AND f.execution_path = t.execution_path AND f.message_type IN (70, 110, 120)
    )) AS message
  FROM (
    SELECT statistics_id, execution_path, execution_duration
    FROM "catalog".executable_statistics
    WHERE execution_id = ${runId} AND executable_id > 3
    ORDER BY execution_duration DESC, statistics_id
    ${firstRows(5)}
  ) AS t
  ORDER BY t.execution_duration DESC, t.statistics_id`;

/** SQL Server only. */
export const databaseName = (): Statement<{ name: string }> => sql`SELECT DB_NAME() AS name`;
