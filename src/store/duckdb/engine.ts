// A DuckDB instance in memory, to which a database file is attached. Starting one takes as long as a small load's
// statements do, so the last one is kept for the next file: `watch`, `schedule` and `explore` open many.
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import type { Table } from '../../model/table.js';
import type { OpenMode } from '../database.js';
import { duckdb, sqlText } from './driver.js';
import { HitScan } from './hit-scan.js';
import { memorySettings } from './memory.js';
import { threadsAtStart } from './threads.js';

interface Instance {
  duckdb: DuckDBInstance;
  /** Their table functions stay registered as long as the instance lives. */
  scans: Map<Table, HitScan>;
}

let spare: Promise<Instance> | undefined;

async function startInstance(): Promise<Instance> {
  const options = { autoinstall_known_extensions: 'false', autoload_known_extensions: 'false', threads: '1' };
  return { duckdb: await duckdb.DuckDBInstance.create(':memory:', options), scans: new Map() };
}

/** Starts an instance on another thread, for a command that is about to open a file. */
export function startSpareEngine(): void {
  spare ??= startInstance();
  // Its failure is met when it is taken.
  spare.catch(() => undefined);
}

export class Engine {
  private isReusable = true;

  private constructor(
    private readonly instance: Instance,
    readonly connection: DuckDBConnection,
    private threads: number,
  ) {}

  /** `spill` is the folder for what does not fit in memory, and `fileBytes` the size of the file to be attached. */
  static async take(mode: OpenMode, spill: string, fileBytes: number): Promise<Engine> {
    const starting = spare ?? startInstance();
    spare = undefined;
    const instance = await starting;
    const engine = new Engine(instance, await instance.duckdb.connect(), threadsAtStart(mode, fileBytes));
    const settings = {
      ...memorySettings(mode),
      threads: String(engine.threads),
      temp_directory: spill,
      // With this step, DuckDB 2.0 can plan a filtered LEFT JOIN to an empty table as no rows at all, and say nothing.
      disabled_optimizers: 'projection_pullup',
      // To keep the order, DuckDB would run an insert on one thread.
      preserve_insertion_order: String(mode === 'read'),
    };
    const statements = Object.entries(settings).map(([name, value]) =>
      value === undefined ? `RESET ${name}` : `SET ${name} = ${sqlText(value)}`,
    );
    await engine.connection.run(statements.join('; '));
    return engine;
  }

  async useAtLeast(threads: number): Promise<void> {
    if (threads <= this.threads) return;
    await this.connection.run(`SET threads = ${threads}`);
    this.threads = threads;
  }

  scanOf(table: Table): HitScan {
    const { scans } = this.instance;
    const scan = scans.get(table) ?? new HitScan(this.connection, table);
    scans.set(table, scan);
    return scan;
  }

  /** For one that has failed, or that holds tables of its own. */
  doNotReuse(): void {
    this.isReusable = false;
  }

  /** Lets go of the file. DuckDB refuses the last statement once it has spilled, or its settings are locked. */
  async release(): Promise<void> {
    const { instance, connection } = this;
    const clear = "USE memory; DETACH DATABASE IF EXISTS store; SET threads = 1; SET temp_directory = ''";
    if (this.isReusable) await connection.run(clear).catch(() => this.doNotReuse());
    connection.closeSync();
    if (this.isReusable && !spare) spare = Promise.resolve(instance);
    else instance.duckdb.closeSync();
  }
}
