import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { describe, onTestFinished } from 'vitest';
import { systemClock } from '../../src/core/clock.js';
import { loadAndPrune } from '../../src/service/load-and-prune.js';
import { resolveSettings } from '../../src/settings/settings.js';
import { connect, withDatabase } from '../../src/store/open.js';
import { parseTarget } from '../../src/store/target.js';
import { tempFolder } from './folders.js';

/** An ADO.NET connection string for a login that may create databases. */
export const MSSQL = process.env.MOSS_ETL_TEST_MSSQL;

/** Runs batches on one connection of the bare driver, and gives the last one's rows. */
export async function onServer(connection, ...batches) {
  const { default: mssql } = await import('mssql');
  const pool = await new mssql.ConnectionPool(`${connection};Request Timeout=120000;Max Pool Size=1`).connect();
  try {
    const results = [];
    for (const batch of batches) results.push(await pool.request().batch(batch));
    return results.at(-1).recordset;
  } finally {
    await pool.close();
  }
}

/** Each gives the `--db` of an empty database that goes when the test ends. */
export const FRESH = {
  duckdb: async () => join(tempFolder(), 'usage.duckdb'),
  mssql: async () => {
    const name = `moss_etl_${randomBytes(6).toString('hex')}`;
    await onServer(MSSQL, `CREATE DATABASE ${name}`);
    onTestFinished(() => onServer(MSSQL, `DROP DATABASE ${name}`).catch(() => undefined));
    return `${MSSQL.replace(/(^|;)\s*(database|initial catalog)\s*=[^;]*/gi, '')};Database=${name}`;
  },
};

/** One suite for both stores. Its SQL Server half is reported as skipped unless `MOSS_ETL_TEST_MSSQL` is set. */
export function describeStores(title, body) {
  describe(`${title}, on DuckDB`, () => body(FRESH.duckdb, 'duckdb'));
  describe.skipIf(!MSSQL)(`${title}, on SQL Server`, () => body(FRESH.mssql, 'mssql'));
}

/** A suite for what only SQL Server has. */
export function describeMssql(title, body) {
  describe.skipIf(!MSSQL)(title, () => body(FRESH.mssql));
}

export function onDatabase(db, mode, work) {
  return withDatabase(parseTarget(db), mode, { waitSeconds: 30, clock: systemClock }, work);
}

/** Works on a database as it is, with no look at its schema. */
export async function onEmptyDatabase(db, work) {
  const database = await connect(parseTarget(db), 'create', { waitSeconds: 30, clock: systemClock });
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}

export async function allRows({ pages }) {
  const rows = [];
  for await (const page of pages) rows.push(...page);
  return rows;
}

export function select(db, sql) {
  return onDatabase(db, 'read', (database) => database.rows(sql));
}

export async function rowCount(db) {
  return (await select(db, 'SELECT COUNT(*) AS n FROM UsageLog'))[0].n;
}

/** A clock that starts at `instant` and moves only when something sleeps on it. */
export function fakeClock(instant = '2008-06-01T12:00:00Z') {
  const clock = {
    time: Date.parse(instant),
    slept: [],
    now: () => clock.time,
    async sleep(milliseconds) {
      clock.slept.push(milliseconds);
      clock.time += Math.max(0, milliseconds);
    },
  };
  return clock;
}

/** One load in this process. `log` has the console's lines as objects, and `said` their messages as one text. */
export async function load(options, host = {}) {
  const log = [];
  const stderr = { terminal: false, write: (line) => log.push(JSON.parse(line)) };
  const settings = await resolveSettings({ settle: 0, timezone: 'UTC', ...options }, {});
  const result = await loadAndPrune(settings, { clock: systemClock, stderr, ...host });
  return { ...result, log, said: log.map((line) => line.msg).join('\n') };
}
