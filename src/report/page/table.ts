import type { Top } from '../types.js';
import { button, type Child, el, set } from './dom.js';
import { number } from './words.js';

const FIRST_ROWS = 10;
const MORE_ROWS = 100;

export interface Column<Row> {
  title: string;
  /** What it is sorted and searched by. */
  value(row: Row): string | number | null;
  show?(row: Row): Child;
  /** `name` takes the spare width, `bar` draws each number's size, and `minor` is left out on a narrow screen. */
  style?: ('name' | 'text' | 'bar' | 'minor')[];
}

export interface TableOptions<Row> {
  /** What the rows are, in the plural. */
  of: string;
  columns: Column<Row>[];
  /** The command that gives every row. */
  command: string;
  empty?: string;
}

function cellOf<Row>(column: Column<Row>, row: Row, largest: number): HTMLElement {
  const value = column.value(row);
  const content = column.show ? column.show(row) : typeof value === 'number' ? number(value) : (value ?? '–');
  const cell = el(['td', ...(column.style ?? [])].join('.'), content);
  cell.dataset.title = column.title;
  if (column.style?.includes('bar')) cell.style.setProperty('--share', String(Number(value) / largest));
  return cell;
}

/** A table that is too wide would show a part of a number at its edge, so each row's cells are set below each other. */
function stackIfTooWide(scroller: HTMLElement): void {
  scroller.classList.remove('stacked');
  scroller.classList.toggle('stacked', scroller.scrollWidth > scroller.clientWidth);
}

function ascending(a: string | number | null, b: string | number | null): number {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  return typeof a === 'number' ? a - Number(b) : a.localeCompare(String(b), undefined, { numeric: true });
}

/** A table that can be sorted and searched, and says what it leaves out. */
export function table<Row>({ total, rows }: Top<Row>, { of, columns, command, empty }: TableOptions<Row>): HTMLElement {
  if (total === 0) return el('p.empty', empty ?? `No ${of}.`);
  const largest = columns.map(({ value }) => Math.max(1, ...rows.map((row) => Number(value(row)) || 0)));
  const search = set(el('input'), { type: 'search', placeholder: 'Search', 'aria-label': `Search ${of}` });
  const body = el('tbody');
  const count = set(el('span'), { role: 'status' });
  let sorted = rows;
  let shown = FIRST_ROWS;

  const draw = (): void => {
    const words = (search as HTMLInputElement).value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = sorted.filter((row) => {
      const texts = columns.map(({ value }) => value(row)).filter((value) => typeof value === 'string');
      return words.every((word) => texts.join(' ').toLowerCase().includes(word));
    });
    const cells = (row: Row): HTMLElement[] => columns.map((column, index) => cellOf(column, row, largest[index]));
    body.replaceChildren(...found.slice(0, shown).map((row) => el('tr', ...cells(row))));
    const all = words.length > 0 ? `${number(found.length)} found` : number(total);
    count.textContent = found.length === 0 ? 'None found' : `${number(Math.min(shown, found.length))} of ${all}`;
    more.hidden = found.length <= shown;
    stackIfTooWide(scroller);
  };
  const more = button('.link', 'Show more', () => {
    shown += MORE_ROWS;
    draw();
    if (more.hidden) scroller.focus({ preventScroll: true });
  });
  search.addEventListener('input', draw);

  const headings = columns.map(({ title, value, style = [] }) => {
    const sort = (): void => {
      const before = heading.getAttribute('aria-sort');
      const up = before ? before === 'descending' : style.includes('name') || style.includes('text');
      for (const other of headings) other.removeAttribute('aria-sort');
      heading.setAttribute('aria-sort', up ? 'ascending' : 'descending');
      sorted = [...rows].sort((a, b) => (up ? 1 : -1) * ascending(value(a), value(b)));
      draw();
    };
    const heading: HTMLElement = set(el(['th', ...style].join('.'), button('', title, sort)), { scope: 'col' });
    return heading;
  });
  const grid = set(el('table', el('thead', el('tr', ...headings)), body), { 'aria-label': of });
  const scroller = set(el('div.scroller', grid), { tabindex: '-1' });
  new ResizeObserver(() => requestAnimationFrame(() => stackIfTooWide(scroller))).observe(scroller);
  const omitted = total - rows.length;
  draw();
  return el(
    'div.list',
    total > 1 && el('div.search', search),
    scroller,
    (total > FIRST_ROWS || omitted > 0) && el('p.count', count, more),
    omitted > 0 && el('p.note', `This page omits ${number(omitted)} of the ${of}. For all: `, el('code', command)),
  );
}
