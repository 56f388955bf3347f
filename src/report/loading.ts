// How the hits got here: the runs, and what they could not load.

import { formatInstant } from '../core/clock.js';
import { commandSpeller } from '../core/command-line.js';
import { describeError } from '../core/errors.js';
import { reasonInWords } from '../ledger/files.js';
import { OPERATION_TYPES } from '../runs/catalog/codes.js';
import { trueStatus } from '../runs/catalog/dead-runs.js';
import type { Database } from '../store/database.js';
import type { StoredReason } from '../store/queries/files.js';
import { query } from '../store/sql.js';
import type { Names } from './anonymizer.js';
import type { Filters } from './scope.js';
import type { Loading, Problem, RunEntry, RunStep, Top } from './types.js';

const MESSAGES_OF_RUN = 5;
const KINDS = Object.fromEntries(Object.entries(OPERATION_TYPES).map(([kind, code]) => [code, kind]));

type RunRow = Record<'rows_read' | 'row_count' | 'rows_bounced' | 'rows_rejected', number | null> & {
  operation_id: number;
  operation_type: number;
  status_name: string;
  start_time: Date;
  end_time: Date | null;
  caller_name: string;
  machine_name: string;
};
type StepRow = Omit<RunStep, 'path'> & { execution_id: number; package_path: string };
type MessageRow = Record<'event_name' | 'message_source_name' | 'message', string> &
  Record<'operation_id' | 'total', number>;
type ProblemRow = Problem & { total: number };

async function latestRuns(db: Database, names: Names): Promise<RunEntry[]> {
  const runs = new Map<number, RunEntry>();
  for (const row of await db.rows<RunRow>(query('report-runs'))) {
    runs.set(row.operation_id, {
      id: row.operation_id,
      kind: KINDS[row.operation_type] ?? String(row.operation_type),
      status: trueStatus(db, row.status_name),
      started: formatInstant(row.start_time),
      milliseconds: row.end_time && row.end_time.getTime() - row.start_time.getTime(),
      caller: names.user(row.caller_name),
      machine: names.free(row.machine_name),
      read: row.rows_read,
      inserted: row.row_count,
      bounced: row.rows_bounced,
      rejected: row.rows_rejected,
      steps: [],
      messages: { total: 0, rows: [] },
    });
  }
  const params = { first_run: [...runs.keys()].at(-1) ?? 0, most: MESSAGES_OF_RUN };
  for (const { execution_id, package_path, ...step } of await db.rows<StepRow>(query('report-run-steps'), params)) {
    runs.get(execution_id)?.steps.push({ path: package_path, ...step });
  }
  for (const row of await db.rows<MessageRow>(query('report-run-messages'), params)) {
    const messages = runs.get(row.operation_id)?.messages;
    if (!messages) continue;
    messages.total = row.total;
    messages.rows.push({ event: row.event_name, source: row.message_source_name, message: names.free(row.message) });
  }
  return [...runs.values()];
}

/** Null for a login that may read the hits but not the ledger or the catalog. */
export async function loadingOf(db: Database, { from, to }: Filters, names: Names): Promise<Loading | null> {
  const problems = async (name: string): Promise<Top<Problem>> => {
    const rows = await db.rows<ProblemRow & StoredReason & { path: string }>(query(name), {
      first_day: from ?? '1900-01-01',
      last_day: to ?? '9999-12-31',
    });
    return {
      total: rows[0]?.total ?? 0,
      rows: rows.map((row) => ({
        day: row.day,
        what: row.what,
        path: names.free(row.path),
        message: names.free(row.message ?? reasonInWords(row, commandSpeller())),
      })),
    };
  };
  try {
    const runCounts = await db.rows<Loading['runCounts'][number]>(query('report-run-counts'));
    return {
      rejections: await problems('report-rejections'),
      files: await problems('report-unloaded-files'),
      runCounts,
      runs: { total: runCounts.reduce((sum, { runs }) => sum + runs, 0), rows: await latestRuns(db, names) },
    };
  } catch (error) {
    if (db.dialect === 'mssql' && /permission/i.test(describeError(error))) return null;
    throw error;
  }
}
