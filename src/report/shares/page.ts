// The page of one share. It has no script, so that a mail program's preview shows all of it.
import { counted, grouped } from '../../core/text.js';
import type { Cell } from '../../store/database.js';
import type { PlannedSite } from '../../store/queries/report-plan.js';
import type { ShareList } from '../../store/queries/report-shares.js';
import { verdictsOf } from '../plan.js';
import type { Notes } from './notes.js';

export const ROWS_ON_PAGE = 100;

export const LIST_TITLES: Record<ShareList, string> = {
  plan: 'Plan',
  documents: 'Documents in use',
  idle: 'Idle content',
  people: 'People',
};

/** The first rows of a list that has `total`, and whose documents take `bytes`. */
export interface PageList {
  list: ShareList;
  columns: string[];
  rows: Cell[][];
  total: number;
  bytes: number;
}

/** The columns that the page shows, with their titles. The workbook has more. */
const SHOWN: Record<ShareList, Record<string, string>> = {
  plan: {
    site_url: 'Site collection',
    verdict: 'Verdict',
    caution: 'Caution',
    size_mb: 'Size',
    people: 'People',
    page_views: 'Page views',
    last_use: 'Last use',
  },
  documents: { url: 'Document', page_views: 'Page views', people: 'People', size_bytes: 'Size', last_use: 'Last use' },
  idle: { url: 'Address', kind: 'Kind', idle_days: 'Days idle', size_bytes: 'Size', last_use: 'Last use' },
  people: {
    user_name: 'Login',
    display_name: 'Name',
    department: 'Department',
    site_url: 'Site collection',
    page_views: 'Page views',
    last_use: 'Last use',
  },
};
const FIGURES = /^(size_|people|page_views|idle_days|last_use)/;

const STYLE = `body { font: 15px/1.45 "Segoe UI", system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; overflow-wrap: anywhere } h2 { font-size: 1.15rem; margin: 2.2rem 0 .3rem }
table { border-collapse: collapse; width: 100% } th, td { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid #dde2e8; vertical-align: top }
th { font-size: .85rem; color: #505b69 } td:first-child { overflow-wrap: anywhere } .figure { text-align: right; white-space: nowrap }
.warn { background: #fff4d6; border-left: 4px solid #b97a00; padding: .5rem .8rem } .note { color: #505b69 }`;

function html(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const value = bytes / 1024 ** power;
  return `${value < 10 && power > 0 ? value.toFixed(1) : Math.round(value)} ${['B', 'KB', 'MB', 'GB', 'TB'][power]}`;
}

function shown(column: string, cell: Cell): string {
  if (column === 'last_use') return cell === null ? 'none in the logs' : String(cell).slice(0, 10);
  if (column === 'user_name' && cell === '') return '(anonymous)';
  if (typeof cell !== 'number') return String(cell ?? '');
  return column === 'size_mb' ? size(cell * 2 ** 20) : column === 'size_bytes' ? size(cell) : grouped(cell);
}

function section({ list, columns, rows, total, bytes }: PageList): string {
  const heading = `<h2>${LIST_TITLES[list]}</h2>`;
  if (total === 0) return `${heading}<p class="note">The logs show none.</p>`;
  const filled = Object.keys(SHOWN[list]).filter(
    (name) => name === 'last_use' || rows.some((row) => row[columns.indexOf(name)] !== null),
  );
  const line = (tag: string, text: (column: string) => string): string =>
    `<tr>${filled.map((name) => `<${tag}${FIGURES.test(name) ? ' class="figure"' : ''}>${html(text(name))}</${tag}>`).join('')}</tr>\n`;
  const body = rows.map((row) => line('td', (name) => shown(name, row[columns.indexOf(name)])));
  const remarks = [
    bytes > 0 ? `These documents take ${size(bytes)}.` : '',
    total > rows.length
      ? `Here are the first ${rows.length} of ${grouped(total)} rows. The workbook has them all.`
      : '',
  ];
  return `${heading}<p class="note">${remarks.join(' ').trim()}</p>\n<table>${line('th', (name) => SHOWN[list][name])}${body.join('')}</table>`;
}

export function renderSharePage(title: string, sites: PlannedSite[], lists: PageList[], notes: Notes): string {
  const verdicts = verdictsOf(sites).map(
    ({ verdict, sites: count, sizeMb }) =>
      `${grouped(count)} ${verdict}${sizeMb > 0 ? ` (${size(sizeMb * 2 ** 20)})` : ''}`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${html(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<h1>${html(title)}</h1>
<p>${counted(sites.length, 'site collection')}: ${verdicts.join(', ')}.</p>
${notes.warnings.map((note) => `<p class="warn">${html(note)}</p>`).join('\n')}
${lists.map(section).join('\n')}
<h2>Notes</h2>
<ul class="note">${notes.terms.map((note) => `<li>${html(note)}</li>`).join('\n')}</ul>
</body>
</html>
`;
}
