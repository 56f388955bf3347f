// DuckDB's own read_csv of IIS logs into a table. It is told the fields, and checks and remembers nothing.
import { duckdb } from './table.js';

const COLUMNS = `{
  date: 'DATE', time: 'TIME', server_ip: 'VARCHAR', method: 'VARCHAR', path: 'VARCHAR', query: 'VARCHAR', port: 'INTEGER',
  user: 'VARCHAR', client_ip: 'VARCHAR', user_agent: 'VARCHAR', referrer: 'VARCHAR', host: 'VARCHAR', status: 'INTEGER',
  substatus: 'INTEGER', win32_status: 'BIGINT', bytes_sent: 'BIGINT', time_taken_ms: 'BIGINT'}`;

const [logs, db] = process.argv.slice(2);
const instance = await duckdb.DuckDBInstance.create(db, { storage_compatibility_version: 'v1.3.0' });
const connection = await instance.connect();
await connection.run(`
  CREATE TABLE IisLog AS
  SELECT date + time AS time, * EXCLUDE (date, time)
  FROM read_csv('${logs.replaceAll("'", "''")}/*/*.log', auto_detect = false, header = false, skip = 4, delim = ' ',
    quote = '', escape = '', nullstr = '-', columns = ${COLUMNS})`);
const [[count]] = (await connection.runAndReadAll('SELECT count(*) FROM IisLog')).getRows();
connection.closeSync();
instance.closeSync();
console.log(`"inserted":${count}`);
