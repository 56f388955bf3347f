// Choosing and listing rejections.
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Day } from '../../core/day.js';
import { EtlError, UsageError } from '../../core/errors.js';
import { holdsFile, type RejectionCode, type RejectionState } from '../../ledger/rejection.js';
import type { Cell, Database, ResultSet, Row } from '../../store/database.js';
import { query } from '../../store/sql.js';

const CODES: RejectionCode[] = ['damaged', 'incomplete', 'encoding', 'truncation'];
/** `errors-list` gives these first. The others tell how a rejection was closed. */
const OPEN_COLUMNS = 7;
const EVERYTHING = { state: '', error_id: 0, execution_id: 0, code: '', file_id: 0, path: '' };

/** As a person typed them. */
export interface Filter {
  run?: string;
  code?: string;
  /** A path, or a `file_id`. */
  file?: string;
  /** Those met under `ignore`, in place of the open ones. */
  ignored?: boolean;
}

export type ListedRejection = {
  error_id: number;
  path: string;
  file_offset: number;
  code: RejectionCode;
  column: string | null;
  message: string;
  execution_id: number;
  file_id: number;
  day: Day;
  state: RejectionState;
  closed_by: string | null;
  closed_time: Date | null;
  closed_execution_id: number | null;
  closed_note: string | null;
};

export function parseId(text: string, name: string): number {
  if (/^\s*0*[1-9]\d{0,8}\s*$/.test(text)) return Number(text);
  throw new UsageError(`${name} must be a whole number from 1, and "${text}" is not.`);
}

export function isFiltered({ run, code, file, ignored }: Filter): boolean {
  return ignored === true || [run, code, file].some((value) => value !== undefined);
}

async function parameters(db: Database, { run, code, file, ignored }: Filter): Promise<Row> {
  const params = { ...EVERYTHING, state: ignored ? 'ignored' : 'open' };
  if (run !== undefined) params.execution_id = parseId(run, '--run');
  if (code !== undefined) {
    params.code = CODES.find((known) => known === code.trim().toLowerCase()) ?? '';
    if (!params.code) throw new UsageError(`--code must be one of: ${CODES.join(', ')}.`);
  }
  if (file !== undefined && /^\d+$/.test(file)) params.file_id = parseId(file, '--file');
  else if (file !== undefined) params.path = await knownPath(db, file);
  return params;
}

/** A mistyped path must not look like a file with no rejections. `given` may be another machine's. */
async function knownPath(db: Database, given: string): Promise<string> {
  for (const path of [await realpath(given).catch(() => resolve(given)), given]) {
    const [{ files }] = await db.rows<{ files: number }>(query('errors-known-path'), { path });
    if (files > 0) return path;
  }
  throw new EtlError(`${given} is not a known file. "moss-etl files" lists them.`);
}

/** With `all`, closed rejections too. */
export async function listRejections(db: Database, filter: Filter, all = false): Promise<ResultSet> {
  const params = await parameters(db, filter);
  const result = await db.select(query('errors-list'), all && !filter.ignored ? { ...params, state: '' } : params);
  if (all) return result;
  async function* pages(): AsyncGenerator<Cell[][]> {
    for await (const page of result.pages) yield page.map((row) => row.slice(0, OPEN_COLUMNS));
  }
  return { columns: result.columns.slice(0, OPEN_COLUMNS), pages: pages() };
}

/** How many ignored rejections the filter would choose. */
export async function countIgnored(db: Database, filter: Filter): Promise<number> {
  let count = 0;
  for await (const page of (await listRejections(db, { ...filter, ignored: true })).pages) count += page.length;
  return count;
}

export async function findRejection(db: Database, id: number): Promise<ListedRejection> {
  const [found] = await db.rows<ListedRejection>(query('errors-list'), { ...EVERYTHING, error_id: id });
  if (!found) throw new EtlError(`There is no rejection ${id}. "moss-etl errors list --all" lists them.`);
  return found;
}

export type Chosen = Pick<ListedRejection, 'error_id' | 'day'>;

/** The rejections to change: those with these ids, each of which must be open or ignored, or those of the filter. */
export async function chooseRejections(db: Database, ids: number[], filter: Filter = {}): Promise<Chosen[]> {
  const chosen: Chosen[] = [];
  if (ids.length === 0) {
    const { columns, pages } = await db.select(query('errors-list'), await parameters(db, filter));
    const day = columns.indexOf('day');
    for await (const page of pages) for (const row of page) chosen.push({ error_id: row[0], day: row[day] } as Chosen);
    return chosen;
  }
  if (isFiltered(filter)) throw new UsageError('Give either ids, or --run, --code, --file and --ignored.');
  for (const id of new Set(ids)) {
    const rejection = await findRejection(db, id);
    if (!holdsFile(rejection)) throw new EtlError(`Rejection ${id} is closed already: it was ${rejection.state}.`);
    chosen.push(rejection);
  }
  return chosen;
}
