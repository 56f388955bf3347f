// What several sections have in common.
import type { Entry, Figures, Top, Usage } from '../types.js';
import { type Child, el } from './dom.js';
import { type Column, table } from './table.js';
import { date, number, size } from './words.js';

export type Measure = { title: string; key: keyof Usage; format(value: number): string };

export const MEASURES: Measure[] = [
  { title: 'Page views', key: 'pageViews', format: number },
  { title: 'People', key: 'people', format: number },
  { title: 'Hits', key: 'humanHits', format: number },
  { title: 'Data sent', key: 'bytes', format: size },
];

/** A URL quoted for any shell. Characters that a shell would interpret become percent-escapes, which `--site` decodes. */
function shellUrl(url: string): string {
  const escaped = (character: string): string => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `"${url.replace(/["$`\\!\p{Cc}]/gu, escaped)}"`;
}

/** The command that gives all the rows of a table, under the page's filters. */
export function exportCommand({ options }: Figures, view: string, site = options.site): string {
  const days = view !== 'IdleContent';
  const flags = [
    days && options.from && `--from ${options.from}`,
    days && options.to && `--to ${options.to}`,
    site && `--site ${shellUrl(site)}`,
    days && options.includeAutomated && '--include-automated',
    options.anonymize && '--anonymize',
  ];
  return ['moss-etl export --view', view, ...flags].filter(Boolean).join(' ');
}

/** A URL with its folder in a paler colour. It is not a link: the page never leads to another address. */
export function address(url: string): HTMLElement {
  const [, folder = '', name = url] = /^(.*[^/]\/)([^/]+\/?)$/s.exec(url) ?? [];
  const parts = (folder.match(/[^/]*\/+/g) ?? []).flatMap((part) => [part, el('wbr')]);
  return el('span', folder && el('span.folder', ...parts), name);
}

export interface EntryList {
  of: string;
  title: string;
  command: string;
  /** The figure that the rows are in the order of. */
  measure: 'Page views' | 'Hits';
  show?(entry: Entry): Child;
  /** The titles of columns to leave out. */
  without?: string[];
}

export function entryTable(
  top: Top<Entry>,
  { of, title, command, measure, show, without = [] }: EntryList,
): HTMLElement {
  const key = measure === 'Hits' ? 'humanHits' : 'pageViews';
  const columns: Column<Entry>[] = [
    { title, value: (row) => row.name, show: show ?? ((row) => address(row.name)), style: ['name'] },
    { title: measure, value: (row) => row[key], style: ['bar'] },
    { title: 'People', value: (row) => row.people },
    ...(measure === 'Hits' ? [] : [{ title: 'Hits', value: (row: Entry) => row.humanHits, style: ['minor' as const] }]),
    { title: 'Data sent', value: (row) => row.bytes, show: (row) => size(row.bytes), style: ['minor'] },
    { title: 'Last use', value: (row) => row.lastUse, show: ({ lastUse }) => lastUse && date(lastUse) },
  ];
  return table(top, { of, command, columns: columns.filter((column) => !without.includes(column.title)) });
}
