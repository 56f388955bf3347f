// Where a table's rows come from. Lists are searched, sorted and saved here, in the mailed page and the explorer alike.
import type { Top } from '../types.js';
import { csvFile } from './download.js';
import { foldCase, searchReadings, typedUrl } from './search.js';
import type { Column } from './table.js';

export interface RowQuery<Row> {
  search: string;
  sort?: { column: Column<Row>; ascending: boolean };
}

export interface Found<Row> {
  rows: Row[];
  /** How many rows match, of those that could be searched. */
  found: number;
  /** How many rows of the list could not be searched or sorted. */
  omitted: number;
  /** No row has the URL that was searched for. These have its path, under another host name. */
  otherHost?: boolean;
}

export interface RowSource<Row> {
  first(count: number, query: RowQuery<Row>): Promise<Found<Row>>;
  /** Every row that matches, in order. */
  file(query: RowQuery<Row>): Promise<Blob>;
}

/** A load may change a list at any time, so one that was fetched serves only while a person keeps typing or sorting. */
const FRESH_MS = 5000;
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

function compareValues(a: string | number | null, b: string | number | null): number {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  return typeof a === 'number' ? a - Number(b) : COLLATOR.compare(a, String(b));
}

function searched<Row>(rows: Row[], columns: Column<Row>[], search: string): Pick<Found<Row>, 'rows' | 'otherHost'> {
  if (search.trim() === '') return { rows: [...rows] };
  const texts = rows.map((row) =>
    foldCase(
      columns
        .map(({ value }) => value(row))
        .filter((value) => typeof value === 'string')
        .join(' '),
    ),
  );
  for (const words of searchReadings(search)) {
    // The path must then start right after a host. Further on, it would be another site's file.
    const otherHost = words[0] === typedUrl(search)?.path;
    const matches = (text: string): boolean =>
      words.every((word) => text.includes(word)) &&
      (!otherHost || text.replace(/:\/\/[^/ ]+/g, '://').includes(`://${words[0]}`));
    const found = rows.filter((_, index) => matches(texts[index]));
    if (found.length > 0) return { rows: found, otherHost };
  }
  return { rows: [] };
}

/** `whole` fetches the rest of the list. It is called when the top rows no longer answer, and again for each download. */
export function listSource<Row>(
  top: Top<Row>,
  columns: Column<Row>[],
  whole?: () => Promise<Top<Row>>,
): RowSource<Row> {
  let fetched: Promise<Top<Row>> | undefined;
  let usedAt = 0;
  const matching = async ({ search, sort }: RowQuery<Row>): Promise<Found<Row>> => {
    if (whole) {
      if (Date.now() - usedAt > FRESH_MS) fetched = undefined;
      usedAt = Date.now();
      fetched ??= whole().catch((error) => {
        fetched = undefined;
        throw error;
      });
    }
    const list = (await fetched) ?? top;
    usedAt = Date.now();
    const { rows, otherHost } = searched(list.rows, columns, search);
    if (sort)
      rows.sort((a, b) => (sort.ascending ? 1 : -1) * compareValues(sort.column.value(a), sort.column.value(b)));
    return { rows, found: rows.length, omitted: list.total - list.rows.length, otherHost };
  };
  return {
    async first(count, query) {
      if (whole && !fetched && !query.search && !query.sort && count <= top.rows.length) {
        return { rows: top.rows.slice(0, count), found: top.total, omitted: 0 };
      }
      const all = await matching(query);
      return { ...all, rows: all.rows.slice(0, count) };
    },
    async file(query) {
      fetched = undefined;
      const { rows } = await matching(query);
      const titles = columns.map(({ title, unit }) => (unit ? `${title} (${unit})` : title));
      return csvFile([titles, ...rows.map((row) => columns.map(({ value }) => value(row)))]);
    },
  };
}
