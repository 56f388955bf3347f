// The parts that the report's queries are built from: calls of the text functions in sql/<dialect>/views/3-text.sql, and
// what the two stores spell differently.
import { byDialect, dbo, type Fragment, joined, type Statement, sql, verbatim } from '../statement.js';

export type KeyFunction = 'folded' | 'url_key' | 'path_key' | 'person_key' | 'search_key' | 'origin_of' | 'host_of';

/** Makes SQL Server compare a text by its code points, as DuckDB does. The text must hold no COLLATE itself. */
export function exactly(text: Fragment): Fragment {
  return byDialect({ duckdb: text, mssql: sql`${text} COLLATE Latin1_General_BIN2` });
}

export function keyOf(name: KeyFunction, text: Fragment): Fragment {
  return exactly(sql`internal.${verbatim(name)}(${text})`);
}

/** Not CONCAT, which on Babelfish turns what its code page lacks into question marks. */
export function concatenated(...texts: Fragment[]): Fragment {
  return byDialect({ duckdb: sql`(${joined(texts, ' || ')})`, mssql: sql`(${joined(texts, ' + ')})` });
}

/** A URL with a path below it. The path may be empty. */
export function below(url: Fragment, path: Fragment): Fragment {
  return concatenated(url, sql`CASE WHEN ${path} = '' THEN '' ELSE '/' END`, path);
}

/** Joins each row to the `prefix` and `rest` of its URL, as `p`. */
export function joinPrefixes(url: Fragment): Fragment {
  return sql`${byDialect({ duckdb: sql`CROSS JOIN`, mssql: sql`CROSS APPLY` })} internal.prefixes(${url}) AS p`;
}

export function daysBetween(first: Fragment, last: Fragment): Fragment {
  return sql`DATEDIFF(${byDialect({ duckdb: sql`'day'`, mssql: sql`day` })}, ${first}, ${last})`;
}

/** The number of rows in a group, also past 2^31. */
export const ROW_COUNT: Fragment = byDialect({ duckdb: sql`COUNT(*)`, mssql: sql`COUNT_BIG(*)` });

/** A text as the views compare it. The store works it out, since no two programs agree on the case of every letter. */
export const keyOfText = (name: KeyFunction, text: string): Statement<{ text_key: string }> =>
  sql`SELECT internal.${verbatim(name)}(${text}) AS text_key`;

export const automatedPatterns: Statement<{ field: string; pattern: string }> =
  sql`SELECT field, pattern FROM ${dbo('AutomatedPatterns')} ORDER BY field, like_pattern`;

/** Compared by code point: a SQL Server collation may take "é" for "e". */
export const deletePattern = (field: string, pattern: string): Statement =>
  sql`DELETE FROM internal.automated_patterns WHERE field = ${field} AND ${exactly(sql`pattern`)} = ${pattern}`;
