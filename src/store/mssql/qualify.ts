import { migrationsOf, viewScriptsOf } from '../migrations.js';

let ours: Set<string> | undefined;

/**
 * The queries that both stores share can't say `dbo.`, which DuckDB lacks. For a login with another default schema
 * it is added here, or a table of the same name in that schema would be read, or pruned, in place of ours.
 */
export function inDbo(sql: string): string {
  ours ??= new Set(
    [...migrationsOf('mssql'), ...viewScriptsOf('mssql')].flatMap(
      (script) => script.sql.match(/(?<=\bdbo\.)\w+/g) ?? [],
    ),
  );
  return sql.replace(/--[^\n]*|'[^']*'|\b((?:FROM|JOIN|INTO|UPDATE)\s+)(\w+)\b(?!\.)/g, (whole, keyword, name) => {
    const isTable = ours?.has(name) && !new RegExp(`(WITH|,)\\s*${name}\\s+AS\\s*\\(`).test(sql);
    return isTable ? `${keyword}dbo.${name}` : whole;
  });
}
