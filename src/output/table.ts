// Rows as columns for a person to read.
import { printable } from '../core/text.js';
import type { Cell, ResultSet } from '../store/database.js';
import { cellText, isNumber } from './cells.js';

/** A longer cell runs on past its column, so that one long value does not widen every line. */
const WIDEST_COLUMN = 160;
const GAP = '  ';
const INDENT = '    ';
/** These columns hold sentences, which may be broken between words. A path or a URL is never broken. */
const PROSE = /(^|_)(message|reason|note|error)$/;
/** A word, or a command in quotes, which must stay whole to be pasted. */
const UNBREAKABLE = /"moss-etl .*?"(?:[.,](?= |$)|(?= and )|$)|\S+/g;

type WidthOf = (text: string) => number;

/**
 * Each page has its own widths, so a result of any size streams. While the first page is wider than `lineWidth`, its
 * widest columns leave the grid, and their cells are set below each row.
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
  const below = (texts: string[]): string[] =>
    texts.flatMap((text, column) =>
      text === '' || inGrid?.includes(column) ? [] : cellBelow(header[column], text, lineWidth, widthOf),
    );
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

/** The first column always stays, since it is what a row is known by. */
function columnsThatFit(widths: number[], lineWidth: number): number[] {
  const kept = [...widths.keys()];
  while (kept.length > 1 && kept.reduce((sum, column) => sum + widths[column] + GAP.length, -GAP.length) > lineWidth) {
    const widest = kept.slice(1).reduce((best, column) => (widths[column] >= widths[best] ? column : best));
    kept.splice(kept.indexOf(widest), 1);
  }
  return kept;
}

function cellBelow(name: string, text: string, lineWidth: number, widthOf: WidthOf): string[] {
  const [first = '', ...words] = (PROSE.test(name) && text.match(UNBREAKABLE)) || [text];
  const lines = [`${INDENT}${name}: ${first}`];
  for (const word of words) {
    const longer = `${lines[lines.length - 1]} ${word}`;
    if (widthOf(longer) <= lineWidth) lines[lines.length - 1] = longer;
    else lines.push(`${INDENT}${GAP}${word}`);
  }
  return lines.map((each) => `${each}\n`);
}
