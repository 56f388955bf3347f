import { EtlError } from '../../core/errors.js';
import { type Table, type TextLimit, type TextLimits, textColumnsOf } from '../../model/table.js';
import type { Session } from '../database.js';
import { sql, verbatim } from '../statement.js';
import { type Column, declaration, hasCodePage, isText, lengthOf, readColumns } from './columns.js';

/** The bytes that a character takes in a code page; 0 when it is not in it. */
type Width = (character: string) => number;

const UTF_8 = 65_001;
const DOUBLE_BYTE = [932, 936, 949, 950];
const ASCII = /^[^\u0080-\uffff]*$/;

/** The limits of a table as it is now: a DBA may have kept its columns narrow, or widened them. */
export async function readTextLimits(db: Session, table: Table): Promise<TextLimits> {
  const columns = await readColumns(db, table.name);
  const widths = new Map<string, Width>();
  const limits: TextLimits = {};
  for (const name of textColumnsOf(table)) {
    const column = columns.get(name);
    if (!column || !isText(column)) continue;
    if (hasCodePage(column)) {
      const collation = column.collation_name ?? 'DATABASE_DEFAULT';
      const width = widths.get(collation) ?? (await readCodePage(db, collation));
      widths.set(collation, width);
      limits[name] = limitOf(column, (text, most) => fitBytes(text, most, width));
    } else if (column.max_length > 0) limits[name] = limitOf(column, fitUnits);
  }
  return limits;
}

function limitOf(column: Column, cut: (text: string, most: number) => string): TextLimit {
  const maxLength = lengthOf(column);
  return { maxLength, type: declaration(column), fit: (text) => cut(text, maxLength) };
}

/** Never keeps half of a surrogate pair. */
function fitUnits(text: string, most: number): string {
  return text.length <= most ? text : text.slice(0, most).replace(/[\ud800-\udbff]$/, '');
}

function fitBytes(text: string, most: number, width: Width): string {
  if (ASCII.test(text)) return text.slice(0, most);
  let fitting = '';
  let bytes = 0;
  for (const character of text) {
    const size = character < '\u0080' ? 1 : width(character);
    bytes += size || 1;
    if (bytes > most) break;
    fitting += size > 0 ? character : '?';
  }
  return fitting;
}

/**
 * Has the server convert every character of the first plane. Those that come back are in the code page. The
 * others have become `?`, or a look-alike such as `L` for `Ł`, which is not the same text.
 */
async function readCodePage(db: Session, collation: string): Promise<Width> {
  if (!/^\w+$/.test(collation)) throw new EtlError(`UsageLog has a collation that is not known: ${collation}.`);
  const [{ page }] = await db.rows<{ page: number }>(
    `SELECT CAST(COLLATIONPROPERTY('${collation}', 'CodePage') AS int) AS page`,
  );
  if (page === UTF_8) return (character) => Buffer.byteLength(character);

  const sent: string[] = [];
  for (let code = 0x80; code < 0xfffd; code++) if (code < 0xd800 || code > 0xdfff) sent.push(String.fromCharCode(code));
  const [{ kept }] = await db.rows<{ kept: string }>(
    sql`SELECT CAST(${sent.join('')} COLLATE ${verbatim(collation)} AS varchar(max)) AS kept`,
  );
  const held = new Set(kept.replaceAll('\ufffd', ''));
  if (!DOUBLE_BYTE.includes(page)) return (character) => (held.has(character) ? 1 : 0);
  const { default: iconv } = await import('iconv-lite');
  return (character) => (held.has(character) ? iconv.encode(character, `cp${page}`).length : 0);
}
