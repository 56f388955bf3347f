// Where a table's rows come from. Lists are searched, sorted and saved here, in the mailed page and the explorer alike.
import type { Top } from '../types.js';
import { csvFile } from './download.js';
import { foldCase, searchReadings } from './search.js';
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
}

export interface RowSource<Row> {
  first(count: number, query: RowQuery<Row>): Promise<Found<Row>>;
  /** Every row that matches, in order. */
  file(query: RowQuery<Row>): Promise<Blob>;
}

const COLLATOR = new Intl.Collator(undefined, { numeric: true });

function compareValues(a: string | number | null, b: string | number | null): number {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  return typeof a === 'number' ? a - Number(b) : COLLATOR.compare(a, String(b));
}

function searched<Row>(rows: Row[], columns: Column<Row>[], search: string): Row[] {
  if (search.trim() === '') return rows;
  const texts = rows.map((row) =>
    foldCase(
      columns
        .map(({ value }) => value(row))
        .filter((value) => typeof value === 'string')
        .join(' '),
    ),
  );
  for (const words of searchReadings(search)) {
    const found = rows.filter((_, index) => words.every((word) => texts[index].includes(word)));
    if (found.length > 0) return found;
  }
  return [];
}

/** `whole` fetches the rest of the list. It is called once, when the top rows no longer answer. */
export function listSource<Row>(
  top: Top<Row>,
  columns: Column<Row>[],
  whole?: () => Promise<Top<Row>>,
): RowSource<Row> {
  let fetched: Promise<Top<Row>> | undefined;
  const matching = async ({ search, sort }: RowQuery<Row>): Promise<Found<Row>> => {
    if (whole && top.rows.length < top.total) {
      fetched ??= whole().catch((error) => {
        fetched = undefined;
        throw error;
      });
    }
    const list = (await fetched) ?? top;
    const rows = [...searched(list.rows, columns, search)];
    if (sort)
      rows.sort((a, b) => (sort.ascending ? 1 : -1) * compareValues(sort.column.value(a), sort.column.value(b)));
    return { rows, found: rows.length, omitted: list.total - list.rows.length };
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
      const { rows } = await matching(query);
      const titles = columns.map(({ title, unit }) => (unit ? `${title} (${unit})` : title));
      return csvFile([titles, ...rows.map((row) => columns.map(({ value }) => value(row)))]);
    },
  };
}
