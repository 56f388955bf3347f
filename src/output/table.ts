// Rows as columns for a person to read.
import { printable } from '../core/text.js';
import type { Cell, ResultSet } from '../store/database.js';
import { cellText, isNumber } from './cells.js';

/** A longer cell runs on past its column, so that one long value does not widen every line. */
const WIDEST_COLUMN = 160;
/** Below a row, a cell of a wider column gets lines of its own. The others share theirs. */
const LONG_COLUMN = 32;
const GAP = '  ';
const INDENT = '    ';
/** These columns hold sentences, which may be broken between words. A path or a URL is never broken. */
const PROSE = /(^|_)(message|reason|note|error)$/;
/** A word, or a command in quotes, which must stay whole to be pasted. */
const UNBREAKABLE = /"moss-etl .*?"(?:[.,](?= |$)|(?= and )|$)|\S+/g;

type WidthOf = (text: string) => number;

/**
 * Each page has its own widths, so a result of any size streams. While the first page is wider than `lineWidth`, some
 * columns leave the grid, and their cells are set below each row.
 */
export async function* asTable({ columns, pages }: ResultSet, lineWidth = Infinity): AsyncGenerator<string> {
  const { default: widthOf } = await import('string-width');
  const header = columns.map(printable);
  let widths = header.map((name) => widthOf(name));
  let inGrid: number[] | undefined;
  const line = (texts: string[], cells: Cell[] = []): string => {
    const padded = (inGrid ?? [...texts.keys()]).map((column) => {
      const padding = ' '.repeat(Math.max(0, widths[column] - widthOf(texts[column])));
      return isNumber(cells[column]) ? padding + texts[column] : texts[column] + padding;
    });
    return `${padded.join(GAP).trimEnd()}\n`;
  };
  const below = (texts: string[]): string[] => {
    const moved = [...texts.keys()].filter((column) => texts[column] !== '' && !inGrid?.includes(column));
    const named = (column: number): string => `${header[column]}: ${texts[column]}`;
    const isLong = (column: number): boolean => widths[column] > LONG_COLUMN;
    const pieces = (column: number): string[] =>
      (PROSE.test(header[column]) && named(column).match(UNBREAKABLE)) || [named(column)];
    return [
      ...wrapped(moved.filter((column) => !isLong(column)).map(named), GAP, lineWidth, widthOf),
      ...moved.filter(isLong).flatMap((column) => wrapped(pieces(column), ' ', lineWidth, widthOf)),
    ];
  };
  const heading = (): string => line(header) + line(widths.map((width) => '-'.repeat(width)));
  for await (const page of pages) {
    if (page.length === 0) continue;
    const texts = page.map((row) => row.map((cell) => printable(cellText(cell))));
    widths = widths.map((width, column) =>
      texts.reduce((widest, row) => Math.max(widest, Math.min(WIDEST_COLUMN, widthOf(row[column]))), width),
    );
    const isFirst = inGrid === undefined;
    inGrid ??= columnsThatFit(widths, lineWidth);
    yield (isFirst ? heading() : '') + texts.map((row, index) => line(row, page[index]) + below(row).join('')).join('');
  }
  if (!inGrid) yield heading();
}

/** Long columns leave first, and then the last ones. The first always stays, since it is what a row is known by. */
function columnsThatFit(widths: number[], lineWidth: number): number[] {
  const kept = [...widths.keys()];
  while (kept.length > 1 && kept.reduce((sum, column) => sum + widths[column] + GAP.length, -GAP.length) > lineWidth) {
    const widest = kept.slice(1).reduce((best, column) => (widths[column] >= widths[best] ? column : best));
    kept.splice(widths[widest] > LONG_COLUMN ? kept.indexOf(widest) : -1, 1);
  }
  return kept;
}

/** Indented lines, each with as many pieces as fit. */
function wrapped(pieces: string[], separator: string, lineWidth: number, widthOf: WidthOf): string[] {
  const lines: string[] = [];
  for (const piece of pieces) {
    const longer = `${lines.at(-1)}${separator}${piece}`;
    if (lines.length === 0) lines.push(INDENT + piece);
    else if (widthOf(longer) <= lineWidth) lines[lines.length - 1] = longer;
    else lines.push(INDENT + GAP + piece);
  }
  return lines.map((line) => `${line}\n`);
}
