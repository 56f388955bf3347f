// Choosing and listing rejections.
import { EtlError, UsageError } from '../../core/errors.js';
import { isUnsettled, REJECTION_CODES } from '../../model/rejection.js';
import type { Cell, Database, ResultSet } from '../../store/database.js';
import { filesAtPath } from '../../store/queries/files.js';
import { type ListedRejection, listedRejections, type RejectionFilter } from '../../store/queries/rejections.js';
import { spellingsOf, unknownFile } from '../files.js';

/** `listedRejections` gives these first. The others tell how a rejection was closed. */
const OPEN_COLUMNS = 7;

/** As a person typed them. */
export interface Filter {
  run?: string;
  code?: string;
  /** A path, or a `file_id`. */
  file?: string;
  /** Those met under `ignore`, in place of the open ones. */
  ignored?: boolean;
}

export function parseId(text: string, name: string): number {
  if (/^\s*0*[1-9]\d{0,8}\s*$/.test(text)) return Number(text);
  throw new UsageError(`${name} must be a whole number from 1, and "${text}" is not.`);
}

export function isFiltered({ run, code, file, ignored }: Filter): boolean {
  return ignored === true || [run, code, file].some((value) => value !== undefined);
}

async function resolveFilter(db: Database, { run, code, file, ignored }: Filter): Promise<RejectionFilter> {
  const filter: RejectionFilter = { state: ignored ? 'ignored' : 'open' };
  if (run !== undefined) filter.run = parseId(run, '--run');
  if (code !== undefined) {
    filter.code = REJECTION_CODES.find((known) => known === code.trim().toLowerCase());
    if (!filter.code) throw new UsageError(`--code must be one of: ${REJECTION_CODES.join(', ')}.`);
  }
  if (file !== undefined && /^\d+$/.test(file)) filter.fileId = parseId(file, '--file');
  else if (file !== undefined) filter.path = await knownPath(db, file);
  return filter;
}

async function knownPath(db: Database, given: string): Promise<string> {
  for (const path of await spellingsOf(given)) if ((await db.rows(filesAtPath(path))).length > 0) return path;
  throw unknownFile(given);
}

/** With `all`, closed rejections too. */
export async function listRejections(db: Database, filter: Filter, all = false): Promise<ResultSet> {
  const only = await resolveFilter(db, filter);
  const result = await db.select(listedRejections(all && !filter.ignored ? { ...only, state: undefined } : only));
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
  const [found] = await db.rows(listedRejections({ errorId: id }));
  if (!found) throw new EtlError(`There is no rejection ${id}. "moss-etl errors list --all" lists them.`);
  return found;
}

export type Chosen = Pick<ListedRejection, 'error_id' | 'day'>;

/** The rejections to change: those with these ids, each of which must be open or ignored, or those of the filter. */
export async function chooseRejections(db: Database, ids: number[], filter: Filter = {}): Promise<Chosen[]> {
  const chosen: Chosen[] = [];
  if (ids.length === 0) {
    const { columns, pages } = await db.select(listedRejections(await resolveFilter(db, filter)));
    const day = columns.indexOf('day');
    for await (const page of pages) for (const row of page) chosen.push({ error_id: row[0], day: row[day] } as Chosen);
    return chosen;
  }
  if (isFiltered(filter)) throw new UsageError('Give either ids, or --run, --code, --file and --ignored.');
  for (const id of new Set(ids)) {
    const rejection = await findRejection(db, id);
    if (!isUnsettled(rejection)) throw new EtlError(`Rejection ${id} is closed already: it was ${rejection.state}.`);
    chosen.push(rejection);
  }
  return chosen;
}
