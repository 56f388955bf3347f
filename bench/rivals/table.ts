import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Api from '@duckdb/node-api';

export const duckdb: typeof Api = createRequire(import.meta.url)('@duckdb/node-api');

/** Creates the product's own table in the product's file format, with DuckDB's default settings, for `work` to fill. */
export async function fillTable(
  path: string,
  work: (connection: Api.DuckDBConnection) => Promise<void>,
): Promise<void> {
  const instance = await duckdb.DuckDBInstance.create(path, { storage_compatibility_version: 'v1.3.0' });
  const connection = await instance.connect();
  const script = readFileSync(new URL('../../sql/duckdb/001-usage-log.sql', import.meta.url), 'utf8');
  await connection.run(script.slice(0, script.indexOf('CREATE SCHEMA')));
  await work(connection);
  const [[count]] = (await connection.runAndReadAll('SELECT count(*) FROM UsageLog')).getRows();
  connection.closeSync();
  instance.closeSync();
  console.log(`"inserted":${count}`);
}
