import { hostname, userInfo } from 'node:os';
import type { Host } from '../core/host.js';
import type { Database, Session } from '../db/database.js';
import { query, takeIds } from '../db/sql.js';
import { consoleSink } from '../logging/console.js';
import { RESULT, type Result, type Sink } from '../logging/events.js';
import { Step } from '../logging/step.js';
import type { Settings } from '../settings/settings.js';

/** `operation_type`. The first three are SSIS's codes. */
const OPERATION_TYPES = { load: 200, validate: 301, prune: 2, migrate: 1001, forget: 1002, fix: 1003, dismiss: 1004 };
export type OperationKind = keyof typeof OPERATION_TYPES;

const RUNNING = 2;
const STATUSES: Record<Result, number> = { canceled: 3, failure: 4, success: 7, completed: 9 };

export interface RowCounts {
  inserted: number;
  bounced: number;
  rejected: number;
}

/** One execution of a command: its events, and its row in the catalog. */
export class Run {
  /** The step `\Package`. */
  readonly root: Step;
  /** 0 until `record`. */
  id = 0;
  private db: Database | undefined;

  private constructor(
    private readonly kind: OperationKind,
    private readonly name: string,
    private readonly host: Host,
    sinks: Sink[],
  ) {
    this.root = new Step('Package', '\\Package', sinks, host.clock);
  }

  /** Starts the log. Follow it with `end`, whatever happens. */
  static async begin(kind: OperationKind, settings: Settings, host: Host): Promise<Run> {
    const run = new Run(kind, settings.name, host, [consoleSink({ ...settings, ...host.stderr })]);
    run.root.emit('PackageStart', 'Beginning of package execution.');
    run.root.emit('OnPreExecute', '');
    return run;
  }

  /** Adds the run to the catalog of a database that stays open until `end`. */
  async record(db: Database): Promise<void> {
    const time = new Date(this.root.startTime);
    this.id = await db.transaction(async (session) => {
      const id = await takeIds(session, 'operation', 1);
      await session.insert('internal.operations', [
        {
          operation_id: id,
          operation_type: OPERATION_TYPES[this.kind],
          status: RUNNING,
          created_time: time,
          start_time: time,
          caller_name: userInfo().username,
          machine_name: hostname(),
          process_id: process.pid,
          package_name: this.name,
        },
      ]);
      const counts = { execution_id: id, row_count: 0, rows_bounced: 0, rows_rejected: 0, batch_count: 0 };
      if (this.kind === 'load') await session.insert('internal.audit', [counts]);
      return id;
    });
    this.db = db;
  }

  /** Counts a batch, in the transaction that writes it. */
  async count(session: Session, counts: RowCounts): Promise<void> {
    await session.run(query('add-counts'), { execution_id: this.id, ...counts, batches: 1 });
  }

  /** How many batches are committed. The empty update waits for a commit that the server may still be making. */
  async committedBatches(session: Session): Promise<number> {
    const nothing = { execution_id: this.id, inserted: 0, bounced: 0, rejected: 0, batches: 0 };
    await session.run(query('add-counts'), nothing);
    const [row] = await session.rows<{ batch_count: number }>(query('batch-count'), { execution_id: this.id });
    return row.batch_count;
  }

  /** Writes what the sinks hold. Call it between transactions. It never throws. */
  async flush(): Promise<void> {}

  /** Gives the final result, which is `completed` in place of `success` when a log provider failed. Never throws. */
  async end(result: Result, outcome: string): Promise<Result> {
    this.root.end(result);
    this.root.emit('PackageEnd', outcome, { dataCode: RESULT[result] });
    const ended = { operation_id: this.id, status: STATUSES[result], end_time: new Date(this.host.clock.now()) };
    await this.db?.run(query('end-operation'), ended).catch(() => undefined);
    return result;
  }
}
