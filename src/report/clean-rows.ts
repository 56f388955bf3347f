// Which columns of a view may hold someone's name, and what --anonymize does with each.
import type { Cell } from '../store/database.js';
import type { Names } from './anonymizer.js';

const LOGINS = /^(user_name|owner|secondary_owner)$/;
const WITHHELD = /^(display_name|owner_name|owner_mail)$/;
const MAY_HOLD_NAMES =
  /^(site_url|web|web_url|document|url|full_url|referrer|query_string|user_agent|command|search_term|server|department|content_database)$/;

/** Replaces the names in a row. */
export function cleanerOf(columns: string[], names: Names): (row: Cell[]) => Cell[] {
  const path = columns.includes('web') ? ['site_url', 'web', 'document'].map((name) => columns.indexOf(name)) : [];
  const cleaners = columns.map((column): ((text: string) => string | null) => {
    if (LOGINS.test(column)) return names.user;
    if (column === 'client_ip') return names.address;
    if (WITHHELD.test(column)) return names.free;
    return MAY_HOLD_NAMES.test(column) ? names.text : (text) => text;
  });
  return (row) => {
    const parts = path.length > 0 ? names.path(path.map((at) => String(row[at] ?? ''))) : [];
    return row.map((cell, at) => (typeof cell === 'string' ? (parts[path.indexOf(at)] ?? cleaners[at](cell)) : cell));
  };
}
