import { readlinkSync } from 'node:fs';
import { uptime } from 'node:os';
import { threadId } from 'node:worker_threads';
import { errorCode } from '../../core/errors.js';
import type { Database } from '../../store/database.js';
import { query } from '../../store/sql.js';

/** A clock that was set since a run began must not make it look older than the machine's start. */
const CLOCK_SLACK_MS = 3_600_000;

/** The GUIDs of this thread's runs that have not ended. */
export const liveRuns = new Set<string>();

/** Containers can share a machine's name and still number their processes apart. Threads share a number. */
export function processScope(): string {
  try {
    return `${readlinkSync('/proc/self/ns/pid')} ${threadId}`;
  } catch {
    return `${process.platform} ${threadId}`;
  }
}

interface OpenRun {
  operation_id: number;
  execution_guid: string;
  machine_name: string;
  process_id: number;
  process_scope: string | null;
  start_time: Date;
}

function exists(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
}

/** A lost connection proves nothing, since a run waits for the next. Only its own machine can tell that it is gone. */
function isSurelyDead(run: OpenRun, machine: string, now: number): boolean {
  if (run.machine_name !== machine || run.process_scope !== processScope()) return false;
  if (run.process_id === process.pid || !exists(run.process_id)) return true;
  return run.start_time.getTime() < now - uptime() * 1000 - CLOCK_SLACK_MS;
}

/** For a command that is no run. A run holds a DuckDB file to its end, and this process holds it now. */
export function trueStatus({ dialect }: Database, stored: string): string {
  return stored === 'running' && dialect === 'duckdb' ? 'ended unexpectedly' : stored;
}

/** Gives status 6 to runs that can't be running any more, and gives their ids. */
export async function markDeadRuns(db: Database, machine: string, now: number): Promise<number[]> {
  // A run that ends while the query is on its way is in the first set, and one that begins is in the second.
  const before = new Set(liveRuns);
  const open = await db.rows<OpenRun>(query('open-runs'));
  const others = open.filter(({ execution_guid }) => !before.has(execution_guid) && !liveRuns.has(execution_guid));
  const marked = [];
  // A run holds a DuckDB file to its end, and this process holds it now.
  for (const { operation_id } of others.filter((run) => db.dialect === 'duckdb' || isSurelyDead(run, machine, now))) {
    if ((await db.run(query('mark-dead'), { operation_id })) > 0) marked.push(operation_id);
  }
  return marked;
}
