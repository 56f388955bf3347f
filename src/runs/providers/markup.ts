import xmlbuilder from 'xmlbuilder';

/** XML can't hold these, not even as references. */
const ILLEGAL = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** Text for an element, with what XML can't hold spelled as `\u0001`. */
export function legal(text: string): string {
  return text.replace(ILLEGAL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** One element, on a line of its own. */
export function element(content: Record<string, object>): string {
  return `\n${xmlbuilder.create(content, { headless: true }).end()}`;
}
