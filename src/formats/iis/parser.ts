// A line as values: for text that must be converted, `inspect`, `readHits` and the error queue.

import { dayAt } from '../../core/day.js';
import type { Salvage } from '../../model/log-format.js';
import { IIS_LOG, type Row } from '../../model/table.js';
import { decodeField, type TextCodec } from '../../model/text-codec.js';
import { LF, SPACE } from './bytes.js';
import { DATE, SECRET, TEXT, TIME } from './field-list.js';
import type { LineShape } from './header.js';
import { numberAt, secondsOfDate, secondsOfTime } from './scanner.js';
import { isHidden } from './secrets.js';

/**
 * What can be read of the line at `at`. Unless it is `whole`, that is its values up to the first that is wrong, less the
 * last of a line that is cut.
 */
export function parseLine(
  shape: LineShape,
  bytes: Buffer,
  at: number,
  codecs: readonly TextCodec[],
  whole: boolean,
): Salvage {
  const { kinds, names, others, fieldOfColumn } = shape.fields;
  const pieces = splitLine(bytes, at);
  if (!whole && pieces.length !== kinds.length) pieces.pop();
  const wrong = whole ? -1 : pieces.findIndex((piece, field) => !isValid(piece, kinds[field]));
  if (wrong >= 0) pieces.length = wrong;

  const values: Row = {};
  const undecodable = new Set<string>();
  const textOf = (field: number, column: string): string | null | undefined => {
    if (field >= pieces.length) return undefined;
    const { text, lossless } = decodeField(pieces[field], codecs);
    if (!lossless) undecodable.add(column);
    return text === '-' ? null : !whole && isHidden(text) ? undefined : text;
  };
  IIS_LOG.columns.forEach(({ name }, column) => {
    const field = fieldOfColumn[column];
    let value: Row[string] | undefined = field < 0 ? null : textOf(field, name);
    if (name === 'time') value = timeOf(shape, pieces);
    else if (name === 'other_fields') value = asJson(others.map((other) => [names[other], textOf(other, name)]));
    else if (value && kinds[field] !== TEXT) value = numberAt(pieces[field], 0, pieces[field].length, kinds[field]);
    if (value !== undefined) values[name] = value;
  });
  const lineEnd = bytes.indexOf(LF, at);
  return { values, undecodable: [...undecodable], end: lineEnd < 0 ? undefined : lineEnd + 1 };
}

function splitLine(bytes: Buffer, start: number): Buffer[] {
  const pieces: Buffer[] = [];
  for (let [from, at] = [start, start]; ; at++) {
    if (at < bytes.length && bytes[at] > SPACE) continue;
    pieces.push(bytes.subarray(from, at));
    if (bytes[at] !== SPACE) return pieces;
    from = at + 1;
  }
}

function isValid(piece: Buffer, kind: number | undefined): boolean {
  const text = piece.toString('latin1');
  if (kind === DATE) return !Number.isNaN(secondsOfDate(text));
  if (kind === TIME) return piece.length === 8 && !Number.isNaN(secondsOfTime(piece, 0));
  if (kind === undefined) return false;
  return kind === TEXT || kind === SECRET || text === '-' || !Number.isNaN(numberAt(piece, 0, piece.length, kind));
}

function timeOf({ fields, midnight }: LineShape, pieces: Buffer[]): string | undefined {
  const [date, time] = [DATE, TIME].map((kind) => pieces[fields.kinds.indexOf(kind)]?.toString('latin1'));
  const day = date ?? (Number.isNaN(midnight) ? undefined : dayAt(midnight));
  return day && time && `${day}T${time}`;
}

/** Nothing when one of them could not be read. */
function asJson(fields: [name: string, value: string | null | undefined][]): string | null | undefined {
  if (fields.some(([, value]) => value === undefined)) return undefined;
  const logged = fields.filter(([, value]) => value !== null);
  return logged.length > 0 ? JSON.stringify(Object.fromEntries(logged)) : null;
}
