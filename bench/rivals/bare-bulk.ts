// One bulk insert through mssql of rows that are already decoded, into the table that `migrate` made.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import mssql from 'mssql';

const [file, connection] = process.argv.slice(2);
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

/** Each line is a page of rows, as arrays. They are read as they are sent, so the server never waits for the whole file. */
async function* rows(): AsyncGenerator<unknown[]> {
  for await (const line of createInterface({ input: createReadStream(file) })) {
    for (const row of JSON.parse(line)) {
      row[1] = new Date(row[1]);
      yield row;
    }
  }
}
Object.assign(table, { rows: rows() });
const pool = await new mssql.ConnectionPool(`${connection};Request Timeout=600000`).connect();
console.log(`"inserted":${(await pool.request().bulk(table)).rowsAffected}`);
await pool.close();
