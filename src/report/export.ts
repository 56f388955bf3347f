import { writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { UsageError } from '../core/errors.js';
import { formatRows } from '../output/formats.js';
import type { Cell, Database, ResultSet } from '../store/database.js';
import { query } from '../store/sql.js';
import { type Names, namesFor } from './anonymizer.js';
import { replaceFile } from './out-file.js';
import { type Filters, Scope } from './scope.js';

/** Names come last: in an anonymized export, their alphabetical order would give them away. */
const busiest = (...keys: string[]): string => `human_hits DESC, hits DESC, last_use DESC, ${keys.join(', ')}`;
const LONGEST_IDLE = 'idle_days DESC, first_hit, kind, url';

/** Each view with the order of its rows. */
const ORDERS: Record<string, string> = {
  Hits: 'hit_time, file_id, file_offset',
  DailyUsage: 'day',
  HourlyUsage: 'weekday, hour',
  SiteUsage: busiest('site_url'),
  WebUsage: busiest('web_url', 'site_url'),
  DocumentUsage: busiest('url', 'site_url'),
  UserUsage: busiest('user_name'),
  SiteUserUsage: busiest('site_url', 'user_name'),
  ReferrerUsage: busiest('referrer'),
  SearchUsage: busiest('search_term'),
  AgentUsage: busiest('user_agent'),
  IdleContent: LONGEST_IDLE,
  LastUse: LONGEST_IDLE,
};
const FORMATS = ['csv', 'jsonl', 'json', 'parquet'] as const;
/** The text that comes from a hit. */
const MAY_HOLD_NAMES =
  /^(site_url|web|web_url|document|url|full_url|referrer|query_string|user_agent|command|search_term|server)$/;

export interface ExportRequest extends Filters {
  view?: string;
  format?: string;
  /** A settings file's, which is meant for other commands too, and so yields to the file's extension. */
  usualFormat?: string;
  /** A checked path. Without it, the rows go to standard output. */
  out?: string;
  anonymize?: boolean;
}

export interface ExportPlan extends ExportRequest {
  view: string;
  format: (typeof FORMATS)[number];
  warning?: string;
}

/** Settles the view and the format, and refuses what can't be done. */
export function planExport(request: ExportRequest): ExportPlan {
  const views = Object.keys(ORDERS);
  const view = views.find((name) => name.toLowerCase() === (request.view ?? 'Hits').trim().toLowerCase());
  if (!view) throw new UsageError(`--view must be one of: ${views.join(', ')}.`);
  const extension = extname(request.out ?? '')
    .slice(1)
    .toLowerCase()
    .replace('ndjson', 'jsonl');
  const format = FORMATS.find((name) => name === (request.format ?? extension));
  if (!format && request.format) throw new UsageError(`For export, --format must be one of: ${FORMATS.join(', ')}.`);
  if (format === 'parquet' && !request.out) throw new UsageError('Parquet needs a file. Name one with --out.');
  for (const flag of ['user', 'url'] as const) {
    if (request[flag]?.trim() === '') throw new UsageError(`--${flag} is empty.`);
  }
  const idle = ORDERS[view] === LONGEST_IDLE;
  if (idle && request.user) throw new UsageError(`${view} counts everyone's use, so it takes no --user.`);
  return {
    ...request,
    view,
    format: format ?? FORMATS.find((name) => name === request.usualFormat) ?? 'csv',
    includeAutomated: request.includeAutomated && view !== 'Hits',
    warning:
      idle && (request.from || request.to)
        ? `${view} counts use on all days, whatever --from and --to say.`
        : undefined,
  };
}

function cleanerOf(columns: string[], names: Names): (row: Cell[]) => Cell[] {
  const path = columns.includes('web') ? ['site_url', 'web', 'document'].map((name) => columns.indexOf(name)) : [];
  const cleaners = columns.map((column) =>
    column === 'user_name' ? names.user : MAY_HOLD_NAMES.test(column) ? names.text : undefined,
  );
  return (row) => {
    const parts = path.length > 0 ? names.path(path.map((at) => String(row[at] ?? ''))) : [];
    return row.map((cell, at) =>
      typeof cell === 'string' ? (parts[path.indexOf(at)] ?? cleaners[at]?.(cell) ?? cell) : cell,
    );
  };
}

/** Streams the rows to the plan's file, or to `print`. Gives their number. */
export async function exportRows(
  db: Database,
  plan: ExportPlan,
  print: (text: string) => Promise<void>,
  signal?: AbortSignal,
): Promise<number> {
  const { view, format, out, anonymize = false } = plan;
  const names = await namesFor(db, anonymize);
  const scope = await Scope.of(db, plan);
  const sql = `${view === 'Hits' ? query('report-hits') : `SELECT * FROM ${view} AS u`} ORDER BY ${ORDERS[view]}`;
  let count = 0;

  const read = async (): Promise<ResultSet> => {
    const { columns, pages } = await scope.select(sql);
    const clean = cleanerOf(columns, names);
    async function* passed(): AsyncGenerator<Cell[][]> {
      for await (const page of pages) {
        signal?.throwIfAborted();
        count += page.length;
        yield anonymize ? page.map(clean) : page;
      }
    }
    return { columns, pages: passed() };
  };
  const write = async (path: string): Promise<void> => {
    if (format !== 'parquet') return writeFile(path, formatRows(await read(), format));
    const { copyToParquet, writeParquet } = await import('./parquet.js');
    if (db.dialect !== 'duckdb' || anonymize) return writeParquet(await read(), path);
    count = await copyToParquet(db, scope.statement(sql), path);
  };

  if (out) await replaceFile(out, write, signal);
  else if (format !== 'parquet') for await (const text of formatRows(await read(), format)) await print(text);
  return count;
}
