// The least that any report must do: add the hits up by document and user, once.
import { DuckDBInstance } from '@duckdb/node-api';

const instance = await DuckDBInstance.create(process.argv[2], { access_mode: 'READ_ONLY' });
const connection = await instance.connect();
await connection.run(`
  CREATE TEMP TABLE visits AS
  SELECT webapp, sitecollection, url, "user", COUNT(*) AS hits, SUM(bytes) AS bytes, MAX("time") AS last_use
  FROM UsageLog
  GROUP BY webapp, sitecollection, url, "user"`);
console.log(String((await connection.runAndReadAll('SELECT SUM(hits) FROM visits')).getRows()[0][0]));
