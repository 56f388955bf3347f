// What a `#Fields` line says: the column that each of a line's values goes to.
import { IIS_LOG } from '../../model/table.js';
import { seedOfColumn, seedOfOtherField } from './checksum.js';
import type { IisValues } from './hit.js';

// One by one, for the reason that bytes.ts gives.
export const TEXT = 0;
export const INTEGER = 1;
export const BIG_INTEGER = 2;
export const DATE = 3;
export const TIME = 4;
export const SECRET = 5;
/** Not a field's kind: it follows the last one. */
export const END = 6;

/** By the field's name in lower case. The first name of a column is the one that IIS writes. */
export const COLUMN_OF_FIELD = new Map<string, keyof IisValues>([
  ['s-sitename', 'iis_site'],
  ['s-computername', 'computer'],
  ['s-ip', 'server_ip'],
  ['s-port', 'port'],
  ['cs-host', 'host'],
  ['cs(host)', 'host'],
  ['cs-method', 'method'],
  ['cs-uri-stem', 'path'],
  ['cs-uri-query', 'query'],
  ['cs-username', 'user'],
  ['c-ip', 'client_ip'],
  ['cs(user-agent)', 'user_agent'],
  ['cs(referer)', 'referrer'],
  ['sc-status', 'status'],
  ['sc-substatus', 'substatus'],
  ['sc-win32-status', 'win32_status'],
  ['sc-bytes', 'bytes_sent'],
  ['cs-bytes', 'bytes_received'],
  ['time-taken', 'time_taken_ms'],
]);

/**
 * These hold live logins. From IIS 8.5 on, any header or server variable can be logged, under any name. ALL_RAW and
 * ALL_HTTP hold every header. AUTH_USER and AUTH_TYPE are no secrets.
 */
const SECRET_NAME =
  /cookie|authori[sz]ation|auth(?!or|[-_]?(user|type))|all[-_]?(raw|http)|(?<!by)pass|pwd|token|secret|credential|session|key(?![a-z])|signature|digest|assertion|bearer|jwt/i;

export const placeOfColumn = (name: keyof IisValues): number =>
  IIS_LOG.columns.findIndex((column) => column.name === name);

export class FieldList {
  /** For each field: how it is read, and the seed of its term in the checksum. */
  readonly kinds: Uint8Array;
  readonly seeds: Int32Array;
  /** `kinds`, and then `END`. */
  readonly steps: Uint8Array;
  /** For each of the table's columns, its field, or -1. */
  readonly fieldOfColumn: Int32Array = new Int32Array(IIS_LOG.columns.length).fill(-1);
  /** How many fields are text, secrets aside, and how many are numbers. */
  readonly counts = { texts: 0, numbers: 0 };
  /** For each of those fields, how many of its own sort come before it. */
  readonly ranks: Int32Array;
  /** The fields that go to `other_fields`. */
  readonly others: number[] = [];

  /** Nothing when this is no list of distinct names with a time among them. */
  static parse(text: string): FieldList | undefined {
    const names = text.trim().split(/ +/);
    const folded = new Set(names.map((name) => name.toLowerCase()));
    const sound =
      folded.size === names.length && folded.has('time') && names.every((name) => /^[a-z][!$-~]*$/i.test(name));
    return sound ? new FieldList(names) : undefined;
  }

  private constructor(readonly names: string[]) {
    this.kinds = new Uint8Array(names.length);
    this.seeds = new Int32Array(names.length);
    this.ranks = new Int32Array(names.length);
    names.forEach((name, field) => {
      const folded = name.toLowerCase();
      const column = COLUMN_OF_FIELD.get(folded);
      const place = column ? placeOfColumn(column) : -1;
      if (folded === 'date' || folded === 'time') this.kinds[field] = folded === 'date' ? DATE : TIME;
      else if (SECRET_NAME.test(name)) this.kinds[field] = SECRET;
      else if (place < 0 || this.fieldOfColumn[place] >= 0) {
        this.others.push(field);
        this.seeds[field] = seedOfOtherField(name);
      } else {
        const { type } = IIS_LOG.columns[place];
        this.fieldOfColumn[place] = field;
        this.kinds[field] = type === 'text' ? TEXT : type === 'integer' ? INTEGER : BIG_INTEGER;
        this.seeds[field] = seedOfColumn(place);
        if (type !== 'text') this.ranks[field] = this.counts.numbers++;
      }
      if (this.kinds[field] === TEXT) this.ranks[field] = this.counts.texts++;
    });
    this.steps = Uint8Array.from([...this.kinds, END]);
  }

  get hasDate(): boolean {
    return this.kinds.includes(DATE);
  }
}
