// What a typed search matches. Names are shown decoded and in lower case, and people paste them in any form.
import { MONTHS } from './words.js';

/** Escapes that are not UTF-8 stay as they are. */
export function decodeEscapes(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

export function foldCase(text: string): string {
  return text.toLowerCase().replaceAll('i\u0307', 'i').replaceAll('ς', 'σ').normalize();
}

export function unquoted(typed: string): string {
  return typed.trim().replace(/^["<](.+)[">]$/s, '$1');
}

/** `29 Apr 2008` as `2008-04-29`, which is how rows hold it. The day or the year may be left out. */
function withIsoDates(text: string): string {
  const shownDate = new RegExp(`\\b(?:(\\d\\d?) +)?(${MONTHS.join('|')})[a-z]*(?: +(\\d{4}))?\\b`, 'gi');
  return text.replace(shownDate, (whole, day: string | undefined, name: string, year: string | undefined) => {
    const month = MONTHS.findIndex((each) => each.toLowerCase() === name.toLowerCase()) + 1;
    const parts = [String(month), ...(day ? [day] : [])].map((part) => part.padStart(2, '0'));
    return day || year ? [year ?? '', ...parts].join('-') : whole;
  });
}

/** The parts of a search that is a URL, with or without a login after it. */
export function typedUrl(typed: string): Record<'whole' | 'origin' | 'path' | 'login', string> | undefined {
  const [, whole = '', login = ''] = /^(.*?)(\s+\S+\\\S+)?$/s.exec(unquoted(typed)) ?? [];
  const url = /^([a-z]+:\/\/[^/?#]+)([^?#]*)/i.exec(whole);
  if (!url) return undefined;
  const path = decodeEscapes(url[2]).replace(/\/+$/, '');
  return { whole: foldCase(whole), origin: foldCase(url[1]), path: foldCase(path), login };
}

/** The last part of a search that is a URL, a path or a file's name. Such a search may mean what a list has no row for. */
export function lastPathPart(typed: string): string | undefined {
  const path = typedUrl(typed)?.path ?? foldCase(decodeEscapes(unquoted(typed)));
  return /\/|\.\w+$/.test(path) ? path.replace(/.*\//s, '') : undefined;
}

/**
 * The ways to read a search, the most literal first. Each is a list of words that must all be in a row, and the first
 * reading that finds a row is taken. A URL from a browser has escapes, may have a query string, and may have another of
 * its site's host names. A login may have a claims prefix. A date may be spelled as the page shows it.
 */
export function searchReadings(typed: string): string[][] {
  const wordsOf = (text: string): string[] => foldCase(text).split(/\s+/).filter(Boolean);
  const text = unquoted(typed);
  const url = typedUrl(typed);
  const readings = url
    ? [url.whole, url.origin + url.path, url.path].filter(Boolean).map((form) => [form, ...wordsOf(url.login)])
    : [wordsOf(text), wordsOf(decodeEscapes(text.replace(/^(i:)?0[^|]{3}\|/i, ''))), wordsOf(withIsoDates(text))];
  return [...new Map(readings.map((words) => [words.join(' '), words])).values()];
}
