import { EtlError, UsageError } from '../core/errors.js';
import { STEP_NAMES, STEPS, type StepName } from '../model/events.js';
import { resultOf } from '../output/cells.js';
import { OPERATION_TYPES } from '../runs/catalog/codes.js';
import { trueStatus } from '../runs/catalog/dead-runs.js';
import type { Database, ResultSet } from '../store/database.js';
import { query } from '../store/sql.js';

const EVERYTHING = 2 ** 31 - 1;
const MOST_MESSAGES = 50;

export interface RunRow {
  execution_id: number;
  operation: string;
  status: string;
  start_time: Date;
  end_time: Date | null;
  duration_ms: number | null;
  /** The counts are a load's. */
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

export interface Message {
  message_time: Date;
  event_name: string;
  execution_path: string;
  message: string;
}

/** A step's passes taken together. They overlap, so the duration is from the first start to the last end. */
export interface StepTotal {
  step: StepName;
  passes: number;
  start_time: Date;
  duration_ms: number;
  failed: number;
  completed: number;
  canceled: number;
}

export interface RunDetails extends RunRow {
  first_error: Message | null;
  steps: StepTotal[];
  slowest: { execution_path: string; duration_ms: number; message: string | null }[];
  messages: Message[];
  more_messages: boolean;
}

export function runId(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text.trim())) return Number(text);
  throw new UsageError('A run is named by its execution_id, such as 7. "moss-etl runs" lists them.');
}

async function readRuns(db: Database, id: number, most: number): Promise<RunRow[]> {
  const rows = await db.rows<RunRow & { operation_type: number }>(query('list-runs'), { id, most });
  return rows.map(({ operation_type, ...run }) => ({
    ...run,
    status: trueStatus(db, run.status),
    operation: Object.entries(OPERATION_TYPES).find(([, type]) => type === operation_type)?.[0] ?? `${operation_type}`,
    duration_ms: run.end_time && run.end_time.getTime() - run.start_time.getTime(),
  }));
}

/** The newest first. */
export async function listRuns(db: Database, most = EVERYTHING): Promise<ResultSet> {
  const counts = ['rows_read', 'rows_inserted', 'rows_bounced', 'rows_rejected'] as const;
  return resultOf(
    [
      'execution_id',
      'operation',
      'status',
      'start_time',
      'duration_ms',
      ...counts,
      'package_name',
      'caller_name',
      'machine_name',
    ],
    await readRuns(db, 0, most),
  );
}

/** `everything` gives all its stored messages, not only the first that matter. */
export async function readRun(db: Database, id: number, everything: boolean): Promise<RunDetails> {
  const [run] = await readRuns(db, id, 1);
  if (!run) throw new EtlError(`There is no run ${id} that you can see in ${db.name}. "moss-etl runs" lists them.`);
  const [error] = await db.rows<Message>(query('run-error'), { id, failed: Number(run.status === 'failed') });
  const totals = await db.rows<StepTotal & { executable_id: number; end_time: Date }>(query('run-steps'), { id });
  const most = everything ? EVERYTHING : MOST_MESSAGES + 1;
  const messages = await db.rows<Message>(query('run-messages'), { id, everything: Number(everything), most });
  return {
    ...run,
    first_error: error ?? null,
    steps: STEP_NAMES.flatMap((step) =>
      totals
        .filter((total) => total.executable_id === STEPS[step].id)
        .map(({ executable_id: _, end_time, ...total }) => ({
          ...total,
          step,
          duration_ms: end_time.getTime() - total.start_time.getTime(),
        })),
    ),
    slowest: await db.rows(query('run-slowest'), { id }),
    messages: messages.slice(0, most - 1),
    more_messages: messages.length === most,
  };
}
