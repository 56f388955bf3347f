// What several sections have in common.
import type { ListName, Subject, SubjectKind } from '../explore/types.js';
import type { Entry, Figures, Top, Usage } from '../types.js';
import { exportCommand } from './commands.js';
import { type Child, el } from './dom.js';
import { ask } from './live.js';
import { IN_DIALOG, linkToOpen } from './route.js';
import { type Column, table } from './table.js';
import { date, number, size } from './words.js';

export type Measure = { title: string; key: keyof Usage; format(value: number): string; unit?: string };

export const MEASURES: Measure[] = [
  { title: 'Page views', key: 'pageViews', format: number },
  { title: 'People', key: 'people', format: number },
  { title: 'Hits', key: 'humanHits', format: number },
  { title: 'Data sent', key: 'bytes', format: size, unit: 'bytes' },
];

/** A URL with its folder in a paler colour. */
export function address(url: string): HTMLElement {
  const [, folder = '', name = url] = /^(.*[^/]\/)([^/]+\/?)$/s.exec(url) ?? [];
  const parts = (folder.match(/[^/]*\/+/g) ?? []).flatMap((part) => [part, el('wbr')]);
  return el('span', folder && el('span.folder', ...parts), name);
}

interface EntryList {
  tab: string;
  of: string;
  /** That of the first column. */
  title: string;
  /** The view that `export` has its rows in. */
  view: string;
  opens?: SubjectKind;
  /** The titles of columns to leave out. */
  without?: string[];
}

const REFERRERS = { title: 'Referrer', view: 'ReferrerUsage', without: ['Data sent'] };

const ENTRY_LISTS: Record<ListName, EntryList> = {
  sites: {
    tab: 'Site collections',
    of: 'site collections',
    title: 'Site collection',
    view: 'SiteUsage',
    opens: 'site',
  },
  documents: { tab: 'Documents', of: 'documents', title: 'Document', view: 'DocumentUsage', opens: 'document' },
  pages: { tab: 'Pages', of: 'pages', title: 'Page', view: 'DocumentUsage', opens: 'document' },
  webs: { tab: 'Webs', of: 'webs', title: 'Web', view: 'WebUsage', opens: 'web' },
  users: { tab: 'Users', of: 'users', title: 'User', view: 'UserUsage', opens: 'person', without: ['People'] },
  departments: { tab: 'Departments', of: 'departments', title: 'Department', view: 'DepartmentUsage' },
  searchTerms: {
    tab: 'Search terms',
    of: 'search terms',
    title: 'Search term',
    view: 'SearchUsage',
    without: ['Page views', 'Data sent'],
  },
  insideReferrers: { tab: 'Referrers inside', of: 'referrers inside the farm', ...REFERRERS },
  outsideReferrers: { tab: 'Referrers outside', of: 'referrers outside the farm', ...REFERRERS },
};

const ONLY_AUTOMATED =
  'This list leaves out whatever has only automated hits, such as a service account. With --include-automated it has those too.';

const PERSON_COLUMNS: Column<Entry>[] = [
  { title: 'Name', value: (row) => row.displayName ?? null, style: ['text'] },
  { title: 'Department', value: (row) => row.department ?? null, style: ['text'] },
];

function entryTable(figures: Figures, list: ListName, top: Top<Entry>, subject?: Subject): HTMLElement {
  const { of, title, view, opens, without = [] } = ENTRY_LISTS[list];
  const base = subject && (subject.kind === 'site' || subject.kind === 'web') ? subject.name : undefined;
  const label = (name: string): Node | string => {
    if (list === 'departments') return name || '(not known)';
    if (list === 'users' || list === 'searchTerms') return name;
    return address(base && `${name}/`.startsWith(`${base}/`) ? name.slice(base.length) || '/' : name);
  };
  const show = ({ name }: Entry): Child => (opens ? linkToOpen(opens, name, label(name)) : label(name));
  const columns: Column<Entry>[] = [
    { title, value: (row) => row.name, show, style: ['name'] },
    ...(top.rows[0]?.department === undefined ? [] : PERSON_COLUMNS),
    { title: 'Page views', value: (row) => row.pageViews, style: ['bar'] },
    { title: 'People', value: (row) => row.people },
    { title: 'Hits', value: (row) => row.humanHits, style: [without.includes('Page views') ? 'bar' : 'minor'] },
    { title: 'Data sent', value: (row) => row.bytes, unit: 'bytes', show: (row) => size(row.bytes), style: ['minor'] },
    { title: 'Last use', value: (row) => row.lastUse, show: ({ lastUse }) => lastUse && date(lastUse) },
  ];
  const isOfPlaces = opens !== undefined && opens !== 'person';
  const hidden = subject?.kind === 'person' ? [...without, 'People'] : without;
  return table(top, {
    of,
    key: (subject ? IN_DIALOG : '') + list,
    command: !subject || subject.kind === 'site' ? exportCommand(figures, view, subject?.name) : undefined,
    columns: columns.filter((column) => !hidden.includes(column.title)),
    leavesOut: figures.options.includeAutomated ? undefined : ONLY_AUTOMATED,
    whole: () => ask('list', { list, ...subject }),
    anyName:
      isOfPlaces && !figures.options.anonymize ? (search) => ask('any-name', { list, search, ...subject }) : undefined,
  });
}

/** A panel for each list that is given, in that order. `subject` is the open thing that they belong to. */
export function entryPanels(
  figures: Figures,
  lists: Partial<Record<ListName, Top<Entry>>>,
  subject?: Subject,
): Record<string, HTMLElement> {
  const given = Object.entries(lists) as [ListName, Top<Entry>][];
  return Object.fromEntries(
    given.map(([list, top]) => [ENTRY_LISTS[list].tab, entryTable(figures, list, top, subject)]),
  );
}
