// What the explorer opens: a site collection, web, document or person, under the names that the report shows it by.
import { type Fragment, joined, type Statement, sql, verbatim } from '../statement.js';
import { type NameTables, personNames } from './report-names.js';
import { ROW_COUNT } from './report-text.js';

export type PlaceKind = 'site' | 'web' | 'document';

/** The `name` of each thing of a kind. `content` holds the rows of `requestedContent`. */
export function namesOfKind(
  tables: NameTables,
  content: Fragment,
  kind: PlaceKind | 'person',
): Statement<{ name: string }> {
  const names = {
    site: sql`SELECT site_url AS name FROM ${tables.webs}`,
    web: sql`SELECT web_url AS name FROM ${tables.webs}`,
    document: sql`SELECT url AS name FROM ${content}`,
    person: sql`SELECT user_name AS name FROM ${personNames(tables)} AS u`,
  };
  return sql`SELECT DISTINCT name FROM (${names[kind]}) AS n`;
}

export const isNameOfKind = (names: Statement<{ name: string }>, name: string): Statement<{ name: string }> =>
  sql`SELECT name FROM (${names}) AS k WHERE name = ${name}`;

/** `urls` is a query for the rows of `matchingUrls`. */
export const namesAmong = (names: Statement<{ name: string }>, urls: Fragment): Statement<{ name: string }> =>
  sql`SELECT name FROM (${names}) AS k WHERE name IN (SELECT url FROM (${urls}) AS m) ORDER BY name`;

export function namesLike(names: Statement<{ name: string }>, patterns: string[]): Statement<{ name: string }> {
  const matches = patterns.map((pattern) => sql`name LIKE ${pattern} ESCAPE '!'`);
  return sql`SELECT name FROM (${names}) AS k WHERE ${joined(matches, ' OR ')} ORDER BY name`;
}

/** A condition on hits that are called `x`: they are at a place with one of these names. */
export function atNamedPlaces(tables: NameTables, content: Fragment, kind: PlaceKind, names: string[]): Fragment {
  const list = joined(
    names.map((name) => sql`${name}`),
    ', ',
  );
  if (kind === 'document') return isContent(content, sql`c.url IN (${list})`);
  return sql`x.web_no IN (SELECT web_no FROM ${tables.webs} WHERE ${kind === 'site' ? sql`site_url` : sql`web_url`} IN (${list}))`;
}

/** A condition on hits that are called `x`, from one on the content, which is called `c`. */
export const isContent = (content: Fragment, condition: Fragment): Fragment =>
  sql`EXISTS (SELECT 1 FROM ${content} AS c WHERE c.web_no = x.web_no AND c.document_no = x.document_no AND ${condition})`;

/** `column` is a name of our own, and `urls` holds the rows of `matchingUrls`. */
export const isAmongUrls = (column: string, urls: Fragment): Fragment =>
  sql`${verbatim(column)} IN (SELECT m.url FROM ${urls} AS m)`;

/** Differs once hits were added or removed, also those of the SSIS package, which are in no log. */
export const hitCounts: Statement<Record<string, number | null>> = sql`
  SELECT ${ROW_COUNT} AS hits, SUM(CAST(file_id AS bigint)) AS file_ids
  FROM (SELECT file_id FROM internal.usage_hits UNION ALL SELECT file_id FROM internal.iis_requests) AS h`;
