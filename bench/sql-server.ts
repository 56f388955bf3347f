import { writeFileSync } from 'node:fs';
import mssql from 'mssql';
import { type Hit, readHits } from '../dist/index.js';
import type { Comparison } from './comparisons.js';
import { logPath, made, tree } from './data.js';
import { runOnce, type Side } from './measure.js';
import { MOSS_ETL, rival } from './sides.js';

const SERVER = process.env.MOSS_ETL_TEST_MSSQL;
const NAME = `moss_etl_bench_${process.pid}`;
const HITS = 200_000;

async function onServer(statement: string): Promise<void> {
  const pool = await new mssql.ConnectionPool(`${SERVER};Request Timeout=120000`).connect();
  await pool
    .request()
    .batch(statement)
    .finally(() => pool.close());
}

const drop = (): Promise<void> => onServer(`IF DB_ID('${NAME}') IS NOT NULL DROP DATABASE ${NAME}`);

/** Nothing, unless `MOSS_ETL_TEST_MSSQL` names a server. Each side starts with a new database that has the schema. */
export async function sqlServer(): Promise<Comparison | undefined> {
  if (!SERVER) return undefined;
  const db = `${SERVER.replace(/(^|;)\s*(database|initial catalog)\s*=[^;]*/gi, '')};Database=${NAME}`;
  const before = async (): Promise<void> => {
    await drop();
    await onServer(`CREATE DATABASE ${NAME}`);
    runOnce({ label: 'migrate', args: [MOSS_ETL, 'migrate', '--db', db] });
  };
  const loading = async (hits: number): Promise<Side> => ({
    label: `${hits.toLocaleString('en')} hits into SQL Server`,
    args: [MOSS_ETL, 'load', await tree(hits, 1), '--db', db, '--json'],
    expect: `"inserted":${hits},`,
    before,
  });
  const log = logPath(await tree(HITS, 1));
  const rows = await made('decoded.json', async (path) => {
    const hits: Hit[] = [];
    for await (const hit of readHits(log)) hits.push(hit);
    writeFileSync(path, JSON.stringify(hits));
  });
  const bare = { ...rival('A bare bulk insert of the 200,000', 'bare-bulk', [rows, db], `${HITS}`), before };
  return {
    sides: [await loading(HITS), bare, await loading(3 * HITS)],
    targets: ([load, bulk, triple]) => [
      ['SQL Server against a bare bulk insert', load.median / bulk.median, 'at most 1.3'],
      ['SQL Server with three times the hits, memory', triple.memory / load.memory, 'at most 1.25'],
    ],
    after: drop,
  };
}
