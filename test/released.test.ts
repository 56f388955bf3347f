import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { migrationsOf } from '../src/store/migrations.js';

it('a released migration never changes, since databases have already run it: add a script, and its line here', () => {
  const digests = ['duckdb', 'mssql'].flatMap((dialect) =>
    migrationsOf(dialect).map(({ file, sql }) => {
      const statements = sql.replace(/--.*/g, '').replace(/\s+/g, ' ');
      return `${dialect}/${file} ${createHash('sha256').update(statements).digest('hex').slice(0, 12)}`;
    }),
  );
  expect(digests).toMatchInlineSnapshot(`
    [
      "duckdb/001-usage-log.sql 59ab8b8c6ac3",
      "duckdb/002-ledger.sql e8b01237a923",
      "duckdb/003-catalog.sql eaf9b2719da2",
      "duckdb/004-reports.sql cf6db9886938",
      "mssql/001-usage-log.sql b1d266ef81d7",
      "mssql/002-ledger.sql b4154ada1805",
      "mssql/003-catalog.sql 2e3fe51e8f1e",
      "mssql/004-reports.sql e64c79ec79e6",
      "mssql/005-roles.sql dc49fe6bd0c6",
    ]
  `);
});
