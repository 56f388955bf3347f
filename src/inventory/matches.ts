// How many rows of a list the logs know, and why the others may not be there.
import { grouped } from '../core/text.js';
import type { Database } from '../store/database.js';
import { chooseJoinSides, keepJoinSides, type Match, matchesOf } from '../store/queries/inventories.js';
import type { InventoryKind } from './fields.js';

const WORDS: Record<Exclude<Match, 'matched'>, string> = {
  'never requested': 'Never requested',
  'no logs': 'With no logs (their web application has none, the logs lack their host name, or have them as a web)',
  'not listed': 'In the logs, but not in this list',
  'no site': 'Not judged, since their site collection is not known (import the sites, or add SiteId or --host)',
  'not a document': 'Folders, pages and images that were never requested, which are not counted as idle',
  'no hits': 'With no hits',
  'several domains': 'Not matched, since the logs have the login in several domains (say which with --domain)',
};

export async function describeMatches(db: Database, kind: InventoryKind): Promise<string[]> {
  if (db.dialect === 'duckdb') await db.run(keepJoinSides);
  const groups = await db.rows(matchesOf[kind]);
  if (db.dialect === 'duckdb') await db.run(chooseJoinSides);
  const matched = groups.find(({ outcome }) => outcome === 'matched')?.row_count ?? 0;
  const lines = [`${grouped(matched)} matched the logs.`];
  for (const [match, words] of Object.entries(WORDS)) {
    const group = groups.find(({ outcome }) => outcome === match);
    if (!group) continue;
    const examples = [...new Set([group.first_name, group.last_name])];
    lines.push(`${words}: ${grouped(group.row_count)}`, ...examples.map((name) => `  ${name}`));
  }
  if (matched === 0)
    lines.push('Check that the list and the logs are of the same farm, before you act on what looks unused.');
  return lines;
}
