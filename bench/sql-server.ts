import { appendFileSync } from 'node:fs';
import mssql from 'mssql';
import { readHits } from '../dist/index.js';
import { USAGE_LOG } from '../dist/model/table.js';
import type { Comparison } from './comparisons.js';
import { logPath, made, tree } from './data.js';
import { runOnce, type Side } from './measure.js';
import { MOSS_ETL, rival } from './sides.js';

const SERVER = process.env.MOSS_ETL_TEST_MSSQL;
const NAME = `moss_etl_bench_${process.pid}`;
const HITS = 1_000_000;
const PAGE_ROWS = 200;

async function onServer(statement: string): Promise<void> {
  const pool = await new mssql.ConnectionPool(`${SERVER};Request Timeout=120000`).connect();
  await pool
    .request()
    .batch(statement)
    .finally(() => pool.close());
}

const drop = (): Promise<void> => onServer(`IF DB_ID('${NAME}') IS NOT NULL DROP DATABASE ${NAME}`);

/** What bare-bulk.ts reads: the values of each hit in the table's order, with its time in milliseconds. */
async function writeDecoded(log: string, path: string): Promise<void> {
  const page: unknown[][] = [];
  const write = (): void => appendFileSync(path, `${JSON.stringify(page.splice(0))}\n`);
  for await (const hit of readHits(log)) {
    const row: Record<string, unknown> = { ...hit, time: Date.parse(`${hit.time}Z`) };
    const values = USAGE_LOG.columns.map(({ name }) => row[name]);
    if (page.push([...values, 1, hit.file_offset, 1]) === PAGE_ROWS) write();
  }
  write();
}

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
  const rows = await made(`decoded-${HITS}.jsonl`, (path) => writeDecoded(log, path));
  const bare = {
    ...rival('A bare bulk insert of the same hits', 'bare-bulk', [rows, db], `"inserted":${HITS}`),
    before,
  };
  return {
    sides: [await loading(HITS), bare, await loading(HITS / 5)],
    targets: ([load, bulk, fifth]) => [
      ['SQL Server against a bare bulk insert', load.median / bulk.median, 'at most 1.3'],
      ['SQL Server with five times the hits, memory', load.memory / fifth.memory, 'at most 1.25'],
    ],
    after: drop,
  };
}
