// Records' bytes to the driver's rows, for the hits that hit-pages.ts does not take.
import { offsetOf } from '../../model/chunk.js';
import { FieldBlock, NO_VALUE, ROW_IDENTITY, type Table, type Value } from '../../model/table.js';
import type { HitBatch, HitPart } from '../database.js';

const GUID_CHARACTERS = 36;

/** The order of a row's values. */
export function hitColumns(table: Table): string[] {
  return [...table.columns.map(({ name }) => name), ...ROW_IDENTITY];
}

export function hitRows({ table, executionId, parts, rows: converted }: HitBatch): Value[][] {
  const rows: Value[][] = [];
  const fields = new FieldBlock(table, Math.max(0, ...parts.map(({ indexes }) => indexes.length)));
  for (const part of parts.splice(0)) addPart(rows, table, part, fields, executionId);
  const names = hitColumns(table);
  for (const row of converted) rows.push(names.map((name) => (name === 'execution_id' ? executionId : row[name])));
  return rows;
}

function addPart(rows: Value[][], { columns }: Table, part: HitPart, fields: FieldBlock, executionId: number): void {
  const { chunk, indexes, fileId, day } = part;
  chunk.layout.locateFields(chunk, indexes, day, fields);
  const { bytes, starts, lengths, numbers } = fields;
  // One string for all the records, of which an ASCII field is a slice that copies nothing.
  const text = bytes.toString('latin1');
  for (let row = 0; row < indexes.length; row++) {
    const values = columns.map(({ type }, column): Value => {
      if (type === 'time') return new Date(numbers[column][row] * 1000);
      if (type !== 'text' && type !== 'guid') return Number.isNaN(numbers[column][row]) ? null : numbers[column][row];
      const [from, length] = [starts[column][row], lengths[column][row]];
      if (length === NO_VALUE) return null;
      if (type === 'guid') return text.slice(from, from + GUID_CHARACTERS);
      return chunk.ascii[indexes[row]] ? text.slice(from, from + length) : bytes.toString('utf8', from, from + length);
    });
    values.push(fileId, offsetOf(chunk, indexes[row]), executionId);
    rows.push(values);
  }
}
