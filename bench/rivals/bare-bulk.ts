// One bulk insert through mssql of rows that are already decoded, into the table that `migrate` made.
import { readFileSync } from 'node:fs';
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

/** Each line is a page of rows, as arrays. It is parsed as it is sent, so the server never waits for the whole file. */
function* rows(): Generator<unknown[]> {
  const lines = readFileSync(file);
  for (let from = 0, to = 0; from < lines.length; from = to + 1) {
    to = lines.indexOf('\n', from);
    for (const row of JSON.parse(lines.toString('utf8', from, to))) {
      row[1] = new Date(row[1]);
      yield row;
    }
  }
}
Object.assign(table, { rows: rows() });
const pool = await new mssql.ConnectionPool(`${connection};Request Timeout=600000;Packet Size=8000`).connect();
console.log(`"inserted":${(await pool.request().bulk(table)).rowsAffected}`);
await pool.close();
