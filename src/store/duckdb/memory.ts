import { totalmem } from 'node:os';
import type { DuckDBConnection } from '@duckdb/node-api';
import { TEXT_COLUMNS } from '../../formats/wss/hit.js';
import type { HitBatch, Row, Session } from '../database.js';
import { sqlFile } from '../sql.js';

/** A writer's memory is what a batch needs. A reader's leaves room to group millions of rows, and spills past it. */
export const WRITER_MEMORY_MB = 128;
export const READER_MEMORY_MB: number = Math.round(Math.min(4096, totalmem() / 4 / 2 ** 20));

const VECTOR_ROWS = 2048;
/** A vector of values up to this size fits in a writer's memory. */
const SMALL_BYTES = 16 * 1024;
const STEP_MB = 32;

/**
 * A checkpoint holds a whole vector of a column at once, and fails if that does not fit. A span can be a MiB and a hit half
 * that, so a writer's limit rises with the large ones that the database has. They are rare, and usually there are none.
 */
export class Headroom {
  private bytes = 0;
  private granted = 0;

  constructor(private readonly connection: DuckDBConnection) {}

  async measure(session: Session): Promise<void> {
    const sql = sqlFile('duckdb', 'large-values');
    this.bytes = (await session.rows<{ bytes: number }>(sql, { least: SMALL_BYTES }))[0].bytes;
    await this.grant();
  }

  async add(rows: readonly Row[]): Promise<void> {
    for (const { raw_bytes: raw } of rows) {
      if (Buffer.isBuffer(raw) && raw.length > SMALL_BYTES) this.bytes += raw.length;
    }
    await this.grant();
  }

  async addHits({ parts, rows }: HitBatch): Promise<void> {
    const count = (bytes: number): void => {
      if (bytes > SMALL_BYTES) this.bytes += bytes;
    };
    for (const { chunk, indexes } of parts)
      for (let at = 0; at < indexes.length; at++) count(chunk.lengths[indexes[at]]);
    for (const row of rows) count(TEXT_COLUMNS.reduce((sum, column) => sum + Buffer.byteLength(row[column]), 0));
    await this.grant();
  }

  private async grant(): Promise<void> {
    const wanted = Math.floor(Math.min(VECTOR_ROWS, this.bytes / 2 ** 20) / STEP_MB) * STEP_MB;
    if (wanted <= this.granted) return;
    this.granted = wanted;
    await this.connection.run(`SET memory_limit = '${WRITER_MEMORY_MB + 2 * wanted}MiB'`);
  }
}
