// The values that a person gives with `--set`.
import { type DateOrder, type Day, readDays } from '../../core/day.js';
import { UsageError } from '../../core/errors.js';
import { readAssignments } from '../../model/assignments.js';
import { type Column, IIS_LOG, type Row, type Value } from '../../model/table.js';
import { otherFieldsOf } from './checksum.js';
import { BIG_INTEGER, INTEGER } from './field-list.js';
import { numberAt } from './scanner.js';

/** Reads `COLUMN=VALUE`s for a line of a log whose hits lie between the earliest and the latest of `days`. */
export function parseAssignments(assignments: string[], days: Day[], order?: DateOrder): Row {
  return readAssignments(IIS_LOG, assignments, (column, text) =>
    column.type === 'time' ? parseTime(text.trim(), days.toSorted(), order) : parseValue(column, text),
  );
}

function parseValue({ name, type }: Column, text: string): Value {
  const word = text.trim();
  if (word === '' || word === '-') return null;
  if (type !== 'text') {
    const value = numberAt(Buffer.from(word), 0, Buffer.byteLength(word), type === 'integer' ? INTEGER : BIG_INTEGER);
    if (Number.isNaN(value)) throw new UsageError(`--set ${name} must be a whole number, or - for none.`);
    return value;
  }
  if (/[\p{Cc}\p{Cs}]/u.test(text)) throw new UsageError(`--set ${name} holds a character that no line can.`);
  if (name === 'other_fields' && !otherFieldsOf(word)) {
    throw new UsageError('--set other_fields must be a JSON object of texts, such as {"cs-version":"HTTP/1.1"}.');
  }
  return word;
}

function parseTime(text: string, days: Day[], order: DateOrder | undefined): string {
  const [first, last] = [days[0], days[days.length - 1]];
  const [, date, hours, rest] = /^(?:(.+?)[t ]+)?([01]?\d|2[0-3])(:[0-5]\d:[0-5]\d)$/i.exec(text) ?? [];
  const meant = date ? (readDays(date, order) ?? []) : [...new Set(days)];
  const within = meant.filter((day) => day >= first && day <= last);
  if (!hours || within.length !== 1) {
    const range = first === last ? `on ${first}` : `from ${first} to ${last}`;
    throw new UsageError(
      `--set time must be like ${first}T13:05:00, in UTC, and ${range}, as the hits of its log are.`,
    );
  }
  return `${within[0]}T${hours.padStart(2, '0')}${rest}`;
}
