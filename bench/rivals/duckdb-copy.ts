// DuckDB's own COPY of rows that are already decoded, from CSV.
import { fillTable } from './table.js';

const OPTIONS = `HEADER, AUTO_DETECT false, QUOTE '"', ESCAPE '"', ALLOW_QUOTED_NULLS false`;

const [csv, db] = process.argv.slice(2);
await fillTable(db, async (connection) => {
  await connection.run(`COPY UsageLog FROM '${csv.replaceAll("'", "''")}' (${OPTIONS})`);
});
