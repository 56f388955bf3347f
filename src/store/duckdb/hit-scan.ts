// The hot path. A table function hands DuckDB its column vectors straight from the records' bytes, so no hit
// becomes a string, nothing is parsed twice, and no spool file with personal data touches the disk.
import type { DuckDBConnection, DuckDBDataChunk } from '@duckdb/node-api';
import type { Table } from '../../model/table.js';
import type { HitBatch, HitPart } from '../database.js';
import { duckdb } from './driver.js';
import { HitChunk, IDENTITY_COLUMNS } from './hit-chunk.js';
import { TYPES } from './vector.js';

export const ROW_GROUP = 122_880;

/** What one of DuckDB's threads is inserting. */
interface Lane {
  /** What it gets when it next asks. */
  next: HitChunk;
  /** The rest of its row group. */
  parts: HitPart[];
  /** What went wrong while `next` was filled ahead of time. */
  failure?: unknown;
}

/** Takes up to `count` hits off the front of these parts. */
function takeHits(parts: HitPart[], count: number): HitPart[] {
  const taken: HitPart[] = [];
  let [whole, room] = [0, count];
  while (whole < parts.length && room > 0) {
    const { chunk, indexes, day, fileId } = parts[whole];
    taken.push({ chunk, indexes: indexes.subarray(0, room), day, fileId });
    if (indexes.length <= room) whole++;
    else parts[whole] = { chunk, indexes: indexes.subarray(room), day, fileId };
    room -= indexes.length;
  }
  parts.splice(0, whole);
  return taken;
}

export class HitScan {
  /** A thread that is given whole row groups compresses them by itself. Any other share is written twice. */
  private readonly rowGroups: HitPart[][] = [];
  /** One for each lane. They are kept from batch to batch, since only the garbage collector would free their memory. */
  private readonly chunks: HitChunk[] = [];
  private lanes = 0;
  private rowsLeft = 0;
  private executionId = 0;
  private onTaken: HitBatch['onTaken'];

  constructor(
    connection: DuckDBConnection,
    private readonly table: Table,
  ) {
    const scan = duckdb.DuckDBTableFunction.create({
      name: `batch_of_${table.name}`,
      bindFunction: (info) => {
        for (const { name, type } of [...table.columns, ...IDENTITY_COLUMNS])
          info.addResultColumn(name, TYPES[type].type);
      },
      initFunction: (info) => info.setMaxThreads(this.rowGroups.length),
      localInitFunction: (info) => info.setInitData(this.newLane()),
      mainFunction: (info, output) => this.answer(info.localInitData as Lane, output),
    });
    connection.registerTableFunction(scan);
  }

  async insert(connection: DuckDBConnection, { parts, executionId, onTaken }: HitBatch): Promise<void> {
    const { name } = this.table;
    const expected = parts.reduce((sum, part) => sum + part.indexes.length, 0);
    while (parts.length > 0) this.rowGroups.push(takeHits(parts, ROW_GROUP));
    this.lanes = 0;
    this.rowsLeft = expected;
    this.executionId = executionId;
    this.onTaken = onTaken;
    try {
      const { rowsChanged } = await connection.run(`INSERT INTO ${name} BY NAME FROM batch_of_${name}()`);
      if (rowsChanged !== expected) throw new Error(`${rowsChanged} of a batch's ${expected} hits were written.`);
    } catch (error) {
      // No hit that was waiting may reach the next statement.
      this.rowGroups.length = this.chunks.length = 0;
      throw error;
    }
  }

  private newLane(): Lane {
    this.chunks[this.lanes] ??= new HitChunk(this.table);
    return { next: this.chunks[this.lanes++], parts: [] };
  }

  private answer(lane: Lane, output: DuckDBDataChunk): void {
    if (lane.failure) throw lane.failure;
    if (lane.next.isEmpty && lane.parts.length === 0) lane.parts = this.rowGroups.shift() ?? [];
    this.fill(lane);
    const rows = lane.next.sendTo(output);
    this.rowsLeft -= rows;
    // Not with the last rows: a lane asks once more, and the caller's next work would keep it waiting for the answer.
    if (rows === 0 && this.rowsLeft === 0) this.onTaken?.();
    // This runs once the thread has its answer, so the next hits are made ready while it appends these.
    queueMicrotask(() => {
      try {
        this.fill(lane);
      } catch (error) {
        lane.failure = error;
      }
    });
  }

  private fill({ next, parts }: Lane): void {
    for (const part of takeHits(parts, next.room)) next.add(part, this.executionId);
  }
}
