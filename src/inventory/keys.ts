// Imported names must be spelled exactly as the views spell logged ones, so the store's own functions make their keys.
import type { Session } from '../store/database.js';
import { keysOfTexts, type ListedKey } from '../store/queries/inventories.js';
import { inGroups } from '../store/statement.js';

/** Printable ASCII with no escape and no claims prefix. Its key is its lower case, and the store need not be asked. */
const PLAIN = /^[ -$&-{}~]*$/;

/** Gives a function that knows the key of each of these texts. */
export async function keysOf(
  session: Session,
  name: ListedKey,
  texts: (string | null)[],
): Promise<(text: string) => string> {
  const isPlain = (text: string): boolean => name !== 'kind_of' && PLAIN.test(text);
  const asked = [...new Set(texts.filter((text): text is string => text !== null && !isPlain(text)))];
  const keys = new Map<string, string>();
  for (const group of inGroups(asked)) {
    for (const { place, text_key } of await session.rows(keysOfTexts(name, group)))
      keys.set(group[place - 1], text_key);
  }
  return (text) => keys.get(text) ?? text.toLowerCase().trimEnd();
}
