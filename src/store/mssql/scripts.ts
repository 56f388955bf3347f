import { readFileSync } from 'node:fs';
import { packagePath } from '../../core/package.js';
import { printable } from '../../core/text.js';

const texts = new Map<string, string>();

/** The text of `sql/mssql/<name>.sql`, read once. */
export function script(name: string): string {
  const text = texts.get(name) ?? readFileSync(packagePath(`sql/mssql/${name}.sql`), 'utf8');
  texts.set(name, text);
  return text;
}

/** Splits a script at the lines that hold only GO, as SSMS does. The server itself does not know that word. */
export function batchesOf(sql: string): string[] {
  return sql.split(/^[ \t]*GO[ \t]*\r?$/im).filter((batch) => batch.trim() !== '');
}

const BEGIN = 'SET XACT_ABORT ON;\nSET ANSI_NULLS ON;\nSET QUOTED_IDENTIFIER ON;\nBEGIN TRANSACTION;';
/** SSMS and sqlcmd go on after an error, and each later batch would then commit by itself. */
const GUARD = 'IF @@ERROR <> 0 OR @@TRANCOUNT = 0 SET NOEXEC ON;';
const END = ['COMMIT TRANSACTION;', 'SET NOEXEC OFF;', 'IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;'];

/** SSMS and sqlcmd start in the login's default database, which is often master. */
function onlyIn(database: string): string {
  return `DECLARE @database nvarchar(128) = N'${database.replaceAll("'", "''")}';
DECLARE @wrong nvarchar(2048) = REPLACE(N'This script is for the database ' + @database + N', not ' + DB_NAME()
  + N'. Nothing was changed. Connect to that database and run it again.', N'%', N'%%');
IF DB_NAME() <> @database THROW 50000, @wrong, 1;`;
}

/** Scripts as one file for a DBA, which is one transaction as `migrate` is. `notes` go at its top. */
export function printedScript(database: string, notes: string[], parts: string[]): string {
  const head = [...notes, 'This is one transaction. After an error the rest is skipped, and nothing is kept.'];
  const comments = head.map((line) => `-- ${printable(line)}\n`).join('');
  const guarded = [onlyIn(database), ...parts].flatMap(batchesOf).map((batch) => `${batch.trim()}\nGO\n${GUARD}`);
  return [comments + BEGIN, ...guarded, ...END].map((batch) => `${batch}\nGO\n`).join('\n');
}
