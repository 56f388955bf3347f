import { counted } from '../../core/text.js';
import { COLUMNS } from '../../formats/wss/assignments.js';
import type { RecordValues } from '../../formats/wss/hit.js';
import { salvage } from '../../formats/wss/salvage.js';
import { isSpan } from '../../ledger/rejection.js';
import type { TextCodec } from '../../model/text-codec.js';
import { cellText } from '../../output/cells.js';
import type { Database } from '../../store/database.js';
import { readStored, recordOf } from './change.js';
import { findRejection, type ListedRejection } from './list.js';

const LINE_BYTES = 16;

export type ShownRejection = ListedRejection & {
  span_start: number;
  span_end: number;
  /** Those of its first record that could be read. */
  fields: Partial<RecordValues>;
  /** The fields that have replacement characters. */
  undecodable: string[];
  raw_bytes: Buffer;
};

export async function showRejection(db: Database, id: number, codec: TextCodec): Promise<ShownRejection> {
  const listed = await findRejection(db, id);
  const [stored] = await readStored(db, [id]);
  const { span_start, span_end, raw_bytes } = stored;
  const { values: fields, undecodable } = salvage(...recordOf(stored), codec, !isSpan(stored));
  return { ...listed, span_start, span_end, fields, undecodable, raw_bytes };
}

export function describeRejection(shown: ShownRejection): string[] {
  const { span_start, span_end, fields, undecodable, raw_bytes, ...listed } = shown;
  const line = (name: string, text: string): string => `${name.padEnd(21)}${text}`;
  const lines = Object.entries(listed).flatMap(([name, value]) => (value === null ? [] : line(name, cellText(value))));
  if (raw_bytes.length === 0) return [...lines, '', 'Its bytes are pruned.'];

  lines.push('', 'Fields:');
  for (const column of COLUMNS) {
    const text = column in fields ? JSON.stringify(fields[column]) : "(can't be read)";
    lines.push(line(`  ${column}`, undecodable.includes(column) ? `${text} (does not decode)` : text));
  }
  const size = span_end - span_start;
  const part = raw_bytes.length < size ? `, of which the first ${counted(raw_bytes.length, 'is', 'are')} stored` : '';
  lines.push('', `${counted(size, 'byte')} from offset ${span_start}${part}:`);
  for (let at = 0; at < raw_bytes.length; at += LINE_BYTES) {
    const bytes = raw_bytes.subarray(at, at + LINE_BYTES);
    const hex = bytes.toString('hex').replace(/../g, '$& ');
    const text = bytes.toString('latin1').replace(/[^ -~]/g, '.');
    lines.push(`${String(span_start + at).padStart(11)}  ${hex.padEnd(LINE_BYTES * 3)} ${text}`);
  }
  return lines;
}
