// The imported lists of sites, documents and people. sql/<dialect>/views/5-inventories.sql matches them with the logs.
import { byDialect, type Fragment, joined, keyList, type Statement, sql, verbatim } from '../statement.js';

type Inventory = 'sites' | 'documents' | 'people';

export const emptyInventory = (kind: Inventory): Statement => sql`DELETE FROM internal.inventory_${verbatim(kind)}`;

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
type Matches = Statement<{ outcome: Match; row_count: number; first_name: string; last_name: string }>;

const counts = (rows: Fragment): Matches =>
  sql`SELECT outcome, COUNT(*) AS row_count, MIN(name) AS first_name, MAX(name) AS last_name FROM (${rows}) AS r GROUP BY outcome`;

/**
 * For DuckDB, around the count of matched documents. It takes the folders for far more rows than they are, and would hold
 * all the documents in memory for the join. Without this optimizer, it holds each join's right side.
 */
export const keepJoinSides: Statement = sql`SET disabled_optimizers = current_setting('disabled_optimizers') || ',build_side_probe_side'`;
export const chooseJoinSides: Statement = sql`SET disabled_optimizers = replace(current_setting('disabled_optimizers'), 'build_side_probe_side', '')`;

/** How many rows of each list fare in each way, with two of their names. */
export const matchesOf: Record<Inventory, Matches> = {
  sites: counts(sql`
    SELECT site_url AS name, CASE WHEN MIN(row_no) IS NULL THEN 'not listed' WHEN MAX(site_key) IS NOT NULL THEN 'matched'
      WHEN MAX(logs_to) IS NULL THEN 'no logs' ELSE 'never requested' END AS outcome
    FROM internal.known_sites GROUP BY site_url`),
  documents: counts(sql`
    SELECT url AS name, CASE WHEN is_logged = 1 THEN 'matched' WHEN site_url IS NULL THEN 'no site' WHEN logs_to IS NULL THEN 'no logs'
      WHEN kind = 'document' THEN 'never requested' ELSE 'not a document' END AS outcome
    FROM internal.listed_documents`),
  people: counts(sql`
    SELECT i.login_key AS name,
      CASE WHEN p.login_key IS NOT NULL THEN 'matched' WHEN s.account_key IS NOT NULL THEN 'several domains' ELSE 'no hits' END AS outcome
    FROM internal.inventory_people AS i
    LEFT JOIN (SELECT DISTINCT login_key FROM internal.people WHERE is_logged = 1) AS p ON p.login_key = i.login_key
    LEFT JOIN (SELECT account_key FROM internal.logins WHERE logged_domains > 1 GROUP BY account_key) AS s ON s.account_key = i.login_key`),
};
