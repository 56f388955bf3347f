// The values that a person gives with `--set`.
import { type DateOrder, type Day, readDays } from '../../core/day.js';
import { UsageError } from '../../core/errors.js';
import { readAssignments } from '../../model/assignments.js';
import { type Row, USAGE_LOG } from '../../model/table.js';
import type { RecordValues } from './hit.js';

type Column = keyof RecordValues;

/** What a record's header has room for. */
const LARGEST = { status: 0xffff, bytes: 0xffffffff, flags: 0xff };

/** Reads `COLUMN=VALUE`s for a record of one of `days`. */
export function parseAssignments(assignments: string[], days: Day[], order?: DateOrder): Row {
  return readAssignments(USAGE_LOG, assignments, ({ name }, text) => parseValue(name as Column, text, days, order));
}

function parseValue(column: Column, text: string, days: Day[], order: DateOrder | undefined): RecordValues[Column] {
  const word = text.trim().toLowerCase();
  if (column === 'time') return parseTime(word, days, order);
  if (column === 'webid' && (word === '' || word === 'null')) return null;
  if (column === 'id' || column === 'webid') {
    const guid = word.replace(/^\{(.*)\}$/, '$1');
    if (/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(guid)) return guid;
    throw new UsageError(`--set ${column} must be a GUID, such as 654abb53-454a-4216-8252-36c791b9246d.`);
  }
  if (column === 'status' || column === 'bytes' || column === 'flags') {
    if (/^\d+$/.test(word) && Number(word) <= LARGEST[column]) return Number(word);
    throw new UsageError(`--set ${column} must be a whole number from 0 to ${LARGEST[column]}.`);
  }
  if (/[\0\p{Cs}]/u.test(text)) throw new UsageError(`--set ${column} holds a character that no record can.`);
  return text;
}

function parseTime(text: string, days: Day[], order: DateOrder | undefined): string {
  const [, date, hours, rest] = /^(?:(.+?)[t ]+)?([01]?\d|2[0-3])(:[0-5]\d:[0-5]\d)$/.exec(text) ?? [];
  if (!hours) throw new UsageError(`--set time must be HH:MM:SS on a 24-hour clock, or ${days[0]}THH:MM:SS.`);
  if (date && !readDays(date, order)?.some((day) => days.includes(day))) {
    throw new UsageError(`--set time must be within the day of its log, ${days.join(' or ')}.`);
  }
  return hours.padStart(2, '0') + rest;
}
