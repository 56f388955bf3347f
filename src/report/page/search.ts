// What a typed search matches. Names are shown decoded and in lower case, and people paste them in any form.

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

/**
 * The ways to read a search, the most literal first. Each is a list of words that must all be in a row, and the first
 * reading that finds a row is taken. A URL from a browser has escapes, may have a query string, and may have another of
 * its site's host names. A login may have a claims prefix.
 */
export function searchReadings(typed: string): string[][] {
  const wordsOf = (text: string): string[] => foldCase(text).split(/\s+/).filter(Boolean);
  const text = typed.trim();
  const url = /^([a-z]+:\/\/[^/?#]+)([^?#]*)/i.exec(text);
  const path = url && decodeEscapes(url[2]).replace(/\/+$/, '');
  const readings = url
    ? [[foldCase(text)], [foldCase(url[1] + path)], ...(path ? [[foldCase(path)]] : [])]
    : [wordsOf(text), wordsOf(decodeEscapes(text.replace(/^(i:)?0[^|]{3}\|/i, '')))];
  return [...new Map(readings.map((words) => [words.join(' '), words])).values()];
}
