// The imported lists of sites, documents and people. sql/<dialect>/views/5-inventories.sql matches them with the logs.
import { byDialect, type Fragment, joined, keyList, type Statement, sql, verbatim } from '../statement.js';

type Inventory = 'sites' | 'documents' | 'people';

export const emptyInventory = (kind: Inventory): Statement => sql`DELETE FROM internal.inventory_${verbatim(kind)}`;

/** A folder such as "Release 1.2" is named like a document. It has no size, and other rows lie in it. */
export const markFolders: Statement = sql`
  UPDATE internal.inventory_documents SET kind = 'page'
  WHERE kind = 'document' AND COALESCE(size_bytes, 0) = 0
    AND CONCAT(host_key, folder_key, '/', name_key) IN (SELECT DISTINCT CONCAT(host_key, folder_key) FROM internal.inventory_documents)`;

const hasRows = (kind: Inventory): Fragment =>
  sql`CASE WHEN EXISTS (SELECT 1 FROM internal.inventory_${verbatim(kind)}) THEN 1 ELSE 0 END AS ${verbatim(kind)}`;

/** 1 for each kind that has been imported. */
export const importedKinds: Statement<Record<Inventory, number>> =
  sql`SELECT ${hasRows('sites')}, ${hasRows('documents')}, ${hasRows('people')}`;

/** Only on SQL Server. */
export const lastImport: Statement<{ end_time: Date | null }> = sql`SELECT end_time FROM internal.last_import`;

export type ListedKey = 'url_key' | 'person_key' | 'kind_of';

/** For at most 1,000 texts with no line break. `place` counts from 1. */
export function keysOfTexts(name: ListedKey, texts: string[]): Statement<{ place: number; text_key: string }> {
  const listed = byDialect({
    // DuckDB is slow to bind many parameters.
    duckdb: sql`(SELECT generate_subscripts(texts, 1), unnest(texts) FROM (SELECT string_split(${texts.join('\n')}, chr(10)) AS texts))`,
    mssql: sql`(VALUES ${joined(
      texts.map((text, index) => sql`(${keyList([index + 1])}, ${text})`),
      ', ',
    )})`,
  });
  return sql`SELECT place, internal.${verbatim(name)}(listed_text) AS text_key FROM ${listed} AS listed (place, listed_text)`;
}

export type Match =
  | 'matched'
  | 'never requested'
  | 'no logs'
  | 'not listed'
  | 'no site'
  | 'not a document'
  | 'no hits'
  | 'several domains';
export interface MatchCount {
  outcome: Match;
  row_count: number;
  first_name: string;
  last_name: string;
}
type Matches = Statement<MatchCount>;

const counts = (rows: Fragment): Matches =>
  sql`SELECT outcome, COUNT(*) AS row_count, MIN(name) AS first_name, MAX(name) AS last_name FROM (${rows}) AS r GROUP BY outcome`;

const documentCounts = (documents: Fragment): Matches =>
  counts(sql`
    SELECT url AS name, CASE WHEN is_logged = 1 THEN 'matched' WHEN site_url IS NULL THEN 'no site' WHEN logs_to IS NULL THEN 'no logs'
      WHEN kind = 'document' THEN 'never requested' ELSE 'not a document' END AS outcome
    FROM ${documents}`);

// DuckDB counts the documents a part at a time. For that, the logs are read once, into two temporary tables.
export const keepLoggedNames: Statement = sql`
  CREATE OR REPLACE TEMP TABLE import_sites AS FROM internal.known_sites;
  CREATE OR REPLACE TEMP TABLE import_paths AS FROM internal.requested_paths`;
export const dropLoggedNames: Statement = sql`DROP TABLE import_sites; DROP TABLE import_paths`;

export const documentRowIds: Statement<{ first_id: number; last_id: number }> =
  sql`SELECT MIN(rowid) AS first_id, MAX(rowid) AS last_id FROM internal.inventory_documents`;

export const matchesOfPart = (firstId: number, count: number): Matches => sql`
  WITH part AS NOT MATERIALIZED (
    FROM internal.inventory_documents WHERE rowid >= ${keyList([firstId])} AND rowid < ${keyList([firstId + count])}
  )
  ${documentCounts(sql`internal.matched_documents_of('part', 'import_sites', 'import_paths')`)}`;

/** How many rows of each list fare in each way, with two of their names. */
export const matchesOf: Record<Inventory, Matches> = {
  sites: counts(sql`
    SELECT site_url AS name, CASE WHEN MIN(row_no) IS NULL THEN 'not listed' WHEN MAX(logs_to) IS NULL THEN 'no logs'
      WHEN MAX(site_key) IS NOT NULL THEN 'matched' ELSE 'never requested' END AS outcome
    FROM internal.known_sites GROUP BY site_url`),
  documents: documentCounts(sql`internal.listed_documents`),
  people: counts(sql`
    SELECT i.login_key AS name,
      CASE WHEN p.login_key IS NOT NULL THEN 'matched' WHEN s.account_key IS NOT NULL THEN 'several domains' ELSE 'no hits' END AS outcome
    FROM internal.inventory_people AS i
    LEFT JOIN (SELECT DISTINCT login_key FROM internal.people WHERE is_logged = 1) AS p ON p.login_key = i.login_key
    LEFT JOIN (SELECT account_key FROM internal.logins WHERE logged_domains > 1 GROUP BY account_key) AS s ON s.account_key = i.login_key`),
};
