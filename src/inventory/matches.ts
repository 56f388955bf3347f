// How many rows of a list the logs know, and why the others may not be there.
import { grouped } from '../core/text.js';
import type { Database } from '../store/database.js';
import * as queries from '../store/queries/inventories.js';
import { unlistedHosts } from '../store/queries/report-plan.js';
import type { InventoryKind } from './fields.js';

const WORDS: Record<Exclude<queries.Match, 'matched'>, string> = {
  'never requested': 'Never requested',
  'no logs':
    "With no logs (their web application has none, the logs lack their host name, or can't tell them from a web or another site)",
  'not listed': 'In the logs, but not in this list',
  'no site': 'Not judged, since their site collection is not known (import the sites, or add SiteId or --host)',
  'not a document':
    "Folders, pages, images and SharePoint's own files that were never requested, which are not counted as idle",
  'no hits': 'With no hits',
  'several domains': 'Not matched, since the logs have the login in several domains (say which with --domain)',
};

const DOCUMENTS_PER_PART = 250_000;

/** DuckDB holds a query's folders in this process's memory, and so is given a part of the list at a time. */
export async function countInParts(db: Database, size = DOCUMENTS_PER_PART): Promise<queries.MatchCount[]> {
  const sums = new Map<queries.Match, queries.MatchCount>();
  const [{ first_id, last_id }] = await db.rows(queries.documentRowIds);
  await db.run(queries.keepLoggedNames);
  for (let id = first_id; id <= last_id; id += size) {
    for (const part of await db.rows(queries.matchesOfPart(id, size))) {
      const sum = sums.get(part.outcome) ?? { ...part, row_count: 0 };
      sum.row_count += part.row_count;
      if (part.first_name < sum.first_name) sum.first_name = part.first_name;
      if (part.last_name > sum.last_name) sum.last_name = part.last_name;
      sums.set(part.outcome, sum);
    }
  }
  await db.run(queries.dropLoggedNames);
  return [...sums.values()];
}

export async function describeMatches(db: Database, kind: InventoryKind): Promise<string[]> {
  const groups =
    kind === 'documents' && db.dialect === 'duckdb' ? await countInParts(db) : await db.rows(queries.matchesOf[kind]);
  const matched = groups.find(({ outcome }) => outcome === 'matched')?.row_count ?? 0;
  const lines = [`${grouped(matched)} matched the logs.`];
  for (const [match, words] of Object.entries(WORDS)) {
    const group = groups.find(({ outcome }) => outcome === match);
    if (!group) continue;
    const examples = [...new Set([group.first_name, group.last_name])];
    lines.push(`${words}: ${grouped(group.row_count)}`, ...examples.map((name) => `  ${name}`));
  }
  if (kind === 'sites' && groups.some(({ outcome }) => outcome === 'not listed')) {
    const hosts = new Set((await db.rows(unlistedHosts)).map(({ other_host }) => other_host));
    if (hosts.size > 0) {
      lines.push(
        `Listed paths were also used on ${[...hosts].sort().join(', ')}, which the list lacks. If that is another name of a listed host, ` +
          'load its IIS logs again with --host and the listed name. If not, import its sites too.',
      );
    }
  }
  if (matched === 0)
    lines.push('Check that the list and the logs are of the same farm, before you act on what looks unused.');
  return lines;
}
