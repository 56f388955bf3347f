// The ledger stores these checksums, so the arithmetic is part of the database format and must never change.
//
// A line's checksum is the sum of a term for each value that its row gets. So it can be taken again from the row, which
// knows nothing of the order of the line's fields. Cookies take no part in it.
import { mix } from '../../model/mix.js';
import { IIS_LOG, type Row } from '../../model/table.js';

const WORD = 2 ** 32;

export function finish(sum: number): number {
  const spread = Math.imul(sum ^ (sum >>> 16), 0x85ebca6b);
  return spread ^ (spread >>> 13);
}

/** Whole little-endian words, and then the rest as one more. `LineScanner` does the same while it looks for a space. */
export function textTerm(seed: number, text: string): number {
  const bytes = Buffer.from(text);
  const whole = bytes.length & ~3;
  let sum = seed;
  for (let at = 0; at < whole; at += 4) sum = mix(sum, bytes.readInt32LE(at));
  return finish(mix(sum, whole < bytes.length ? bytes.readUIntLE(whole, bytes.length - whole) : 0));
}

export function numberTerm(seed: number, value: number): number {
  return wordsTerm(seed, value | 0, Math.floor(value / WORD));
}

/** The term of a number with these low and high words. */
export function wordsTerm(seed: number, low: number, high: number): number {
  return finish(mix(mix(seed, low), high));
}

export const seedOfColumn = (place: number): number => place + 1;
export const seedOfOtherField = (name: string): number => textTerm(0, name);

export function rowChecksum(lineChecksum: number, executionId: number): number {
  return mix(lineChecksum | 0, executionId | 0) >>> 0;
}

export function checksumOfRow(row: Row, executionId: number): number {
  let sum = 0;
  IIS_LOG.columns.forEach(({ name, type }, place) => {
    const [value, seed] = [row[name], seedOfColumn(place)];
    if (value === null) return;
    if (name === 'other_fields') sum += otherFieldsTerm(String(value));
    else if (type === 'text') sum += textTerm(seed, String(value));
    else sum += numberTerm(seed, type === 'time' ? Date.parse(`${value}Z`) / 1000 : Number(value));
  });
  return rowChecksum(sum, executionId);
}

/** Text that no load would write, as after an edit of the row, gets a term that no line has. */
function otherFieldsTerm(json: string): number {
  const fields = otherFieldsOf(json);
  if (!fields) return textTerm(0, json);
  return fields.reduce((sum, [name, value]) => sum + textTerm(seedOfOtherField(name), value), 0);
}

/** Nothing unless it is a JSON object of one or more texts. */
export function otherFieldsOf(json: string): [string, string][] | undefined {
  try {
    const fields = json.startsWith('{') ? Object.entries<string>(JSON.parse(json)) : [];
    return fields.length > 0 && fields.every(([, value]) => typeof value === 'string') ? fields : undefined;
  } catch {
    return undefined;
  }
}
