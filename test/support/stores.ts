import { randomBytes, randomInt } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, onTestFinished } from 'vitest';
import { systemClock } from '../../src/core/clock.js';
import { loadAndPrune } from '../../src/service/load-and-prune.js';
import { resolveSettings } from '../../src/settings/settings.js';
import { connect, withDatabase } from '../../src/store/open.js';
import { parseTarget } from '../../src/store/target.js';
import { tempFolder } from './folders.js';
import { isHeld } from './held-open.js';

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

/**
 * Failures that pass. Babelfish, and SQL Server with its lock on `model`, refuse to create or drop a database while another
 * session does. A database or login is in use until the server has noticed that a killed process is gone.
 */
const PASSING = /concurrently|deadlock|exclusive lock on database|currently in use|currently logged in/i;

async function onBusyServer(statement) {
  for (let triesLeft = 30; ; triesLeft--) {
    try {
      return await onServer(MSSQL, statement);
    } catch (error) {
      if (triesLeft === 0 || ![error, ...(error.precedingErrors ?? [])].some(({ message }) => PASSING.test(message)))
        throw error;
      await pause(randomInt(100, 600));
    }
  }
}

/** Creates a `DATABASE` or a `LOGIN` that goes when the test ends, and gives its name. */
export async function createOnServer(kind, options = '') {
  const name = `moss_etl_${randomBytes(6).toString('hex')}`;
  await onBusyServer(`CREATE ${kind} ${name} ${options}`);
  onTestFinished(() =>
    onBusyServer(`DROP ${kind} ${name}`).catch(({ message }) =>
      console.warn(`${name} is left on the server: ${message}`),
    ),
  );
  return name;
}

/** Each gives the `--db` of an empty database that goes when the test ends. */
export const FRESH = {
  duckdb: async () => join(tempFolder(), 'usage.duckdb'),
  mssql: async () => {
    const name = await createOnServer('DATABASE');
    return `${MSSQL.replace(/(^|;)\s*(database|initial catalog)\s*=[^;]*/gi, '')};Database=${name}`;
  },
};

/** One suite for both stores. Its SQL Server half is reported as skipped unless `MOSS_ETL_TEST_MSSQL` is set. */
export function describeStores(title, body) {
  describe(`${title}, on DuckDB`, () => body(FRESH.duckdb, 'duckdb'));
  describeMssql(`${title}, on SQL Server`, (fresh) => body(fresh, 'mssql'));
}

/** A suite for what only SQL Server has. `npm run test:sql-server` runs these alone, by their tag. */
export function describeMssql(title, body) {
  describe.skipIf(!MSSQL)(title, { tags: ['sql-server'] }, () => body(FRESH.mssql));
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
  return onDatabase(db, isHeld(db) ? 'write' : 'read', (database) => database.rows(sql));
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
