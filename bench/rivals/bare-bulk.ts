// One bulk insert through mssql of rows that are already decoded, into the table that `migrate` made.
import { readFileSync } from 'node:fs';
import mssql from 'mssql';

const [json, connection] = process.argv.slice(2);
const table = new mssql.Table('dbo.UsageLog');
const [short, long] = [mssql.NVarChar(400), mssql.NVarChar(mssql.MAX)];
const types = {
  id: mssql.UniqueIdentifier(),
  time: mssql.DateTime2(0),
  webapp: short,
  sitecollection: short,
  url: long,
  user: short,
  referral: long,
  command: long,
  useragent: long,
  querystring: long,
  webid: mssql.UniqueIdentifier(),
  status: mssql.Int(),
  bytes: mssql.BigInt(),
  flags: mssql.Int(),
  file_id: mssql.Int(),
  file_offset: mssql.BigInt(),
  execution_id: mssql.Int(),
};
for (const [name, type] of Object.entries(types)) table.columns.add(name, { ...type }, { nullable: name === 'webid' });
for (const hit of JSON.parse(readFileSync(json, 'utf8'))) {
  const row = { ...hit, time: new Date(`${hit.time}Z`), file_id: 1, execution_id: 1 };
  table.rows.add(...Object.keys(types).map((name) => row[name]));
}
const pool = await new mssql.ConnectionPool(`${connection};Request Timeout=600000`).connect();
console.log(`"inserted":${(await pool.request().bulk(table)).rowsAffected}`);
await pool.close();
