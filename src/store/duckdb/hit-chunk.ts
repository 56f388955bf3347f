// Up to a vector's worth of hits, made ready for one of DuckDB's threads.
import type { DuckDBDataChunk } from '@duckdb/node-api';
import { viewOf } from '../../core/hex.js';
import { offsetOf } from '../../model/chunk.js';
import { type Column, FieldBlock, type Table } from '../../model/table.js';
import type { HitPart } from '../database.js';
import { bindings, duckdb, STRING_BYTES } from './driver.js';
import { VECTOR_ROWS, Vector } from './vector.js';

/** These follow the table's own columns. */
export const IDENTITY_COLUMNS: Column[] = [
  { name: 'file_id', type: 'integer' },
  { name: 'file_offset', type: 'bigint' },
  { name: 'execution_id', type: 'integer' },
];

export class HitChunk {
  private rows = 0;
  private parts = 0;
  private readonly fields: FieldBlock;
  private readonly offsets = new Float64Array(VECTOR_ROWS);
  private readonly values: Vector[];
  private readonly identity = IDENTITY_COLUMNS.map(({ type }) => new Vector(type));
  /**
   * Each holds a copy of the records in DuckDB's memory, for the texts to point into. The first is being filled. The
   * thread reads from the second, which was sent last, until it asks for more.
   */
  private readonly arenas = [
    duckdb.DuckDBDataChunk.create([duckdb.BLOB]),
    duckdb.DuckDBDataChunk.create([duckdb.BLOB]),
  ];

  constructor(table: Table) {
    this.fields = new FieldBlock(table, VECTOR_ROWS);
    this.values = table.columns.map(({ type }) => new Vector(type));
  }

  get isEmpty(): boolean {
    return this.rows === 0;
  }

  /** How many more hits it takes. */
  get room(): number {
    return VECTOR_ROWS - this.rows;
  }

  /** Afterwards the part's bytes are no longer needed. */
  add({ chunk, indexes, day, fileId }: HitPart, executionId: number): void {
    const { fields, offsets } = this;
    const [first, count] = [this.rows, indexes.length];
    chunk.layout.locateFields(chunk, indexes, day, fields);
    const address = copyToArena(this.arenas[0], fields, this.parts++);
    const { starts, lengths, numbers, absent } = fields;
    const view = viewOf(fields.bytes);
    this.values.forEach((vector, at) => {
      if (absent.has(at)) vector.writeNulls(first, count);
      else if (vector.type === 'text') vector.writeTexts(first, count, view, starts[at], lengths[at], address);
      else if (vector.type === 'guid') vector.writeGuids(first, count, view, starts[at], lengths[at]);
      else vector.writeNumbers(first, count, numbers[at]);
    });
    for (let row = 0; row < count; row++) offsets[row] = offsetOf(chunk, indexes[row]);
    const [fileIds, fileOffsets, executionIds] = this.identity;
    fileIds.writeConstant(first, count, fileId);
    fileOffsets.writeNumbers(first, count, offsets);
    executionIds.writeConstant(first, count, executionId);
    this.rows += count;
  }

  /** Gives how many hits it has sent, and is then empty. Call it only when the thread asks for more. */
  sendTo({ chunk: output }: DuckDBDataChunk): number {
    const { rows } = this;
    bindings.data_chunk_set_size(output, rows);
    for (const [index, vector] of [...this.values, ...this.identity].entries()) {
      vector.sendTo(bindings.data_chunk_get_vector(output, index), rows);
    }
    this.arenas.reverse();
    this.arenas[0].reset();
    [this.rows, this.parts] = [0, 0];
    return rows;
  }
}

/** Copies the part of the block's bytes that has values. Gives the address that `bytes[0]` would then have. */
function copyToArena(arena: DuckDBDataChunk, { bytes, from }: FieldBlock, slot: number): bigint {
  const vector = bindings.data_chunk_get_vector(arena.chunk, 0);
  bindings.vector_assign_string_element_len(vector, slot, bytes.subarray(from));
  const strings = viewOf(bindings.vector_get_data(vector, (slot + 1) * STRING_BYTES));
  return strings.getBigUint64(slot * STRING_BYTES + 8, true) - BigInt(from);
}
