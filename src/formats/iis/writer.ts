// Writes lines as IIS does, for the sample and the tests.
import { COLUMN_OF_FIELD } from './field-list.js';
import type { IisValues } from './hit.js';

/** What IIS 8 and later log unless they are told otherwise. */
export const DEFAULT_FIELDS: readonly string[] = (
  'date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) cs(Referer) ' +
  'sc-status sc-substatus sc-win32-status time-taken'
).split(' ');

/** By column, or by its own name for a field that has none. */
export type LineValues = Partial<IisValues> & { time: string; [field: string]: string | number | null | undefined };

export function writeHeader(time: string, fields: readonly string[]): string {
  const software = '#Software: Microsoft Internet Information Services 7.0';
  return `${software}\r\n#Version: 1.0\r\n#Date: ${time.replace('T', ' ')}\r\n#Fields: ${fields.join(' ')}\r\n`;
}

export function writeLine(values: LineValues, fields: readonly string[]): string {
  const texts = fields.map((field) => {
    if (field === 'date' || field === 'time') return values.time.split('T')[field === 'date' ? 0 : 1];
    return String(values[COLUMN_OF_FIELD.get(field.toLowerCase()) ?? field] ?? '').replaceAll(' ', '+') || '-';
  });
  return `${texts.join(' ')}\r\n`;
}
