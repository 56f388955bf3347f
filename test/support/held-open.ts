// To open a DuckDB file, checkpoint it and close it takes as long as the rest of a small load. A suite about the
// ledger's rules makes hundreds of loads, so it can leave the file open between them. It is still closed, and opened
// afresh, for each command that only reads, and before the executable runs.
import { afterEach, beforeEach, vi } from 'vitest';
import * as duckdb from '../../src/store/duckdb/open.js';

const { openDuckDb } = duckdb;
let held: { path: string; database: object; isLent: boolean } | undefined;

/** For every test of the file or suite that calls it. */
export function holdDatabasesOpen() {
  beforeEach(() => void vi.spyOn(duckdb, 'openDuckDb').mockImplementation(lend));
  afterEach(closeHeld);
}

export function isHeld(path) {
  return held?.path === path && !held.isLent;
}

export async function closeHeld() {
  if (!held || held.isLent) return;
  const { database } = held;
  held = undefined;
  await database.close();
}

async function lend(path, mode, fromTemplate) {
  if (mode === 'read' || !isHeld(path)) {
    await closeHeld();
    const database = await openDuckDb(path, mode, fromTemplate);
    if (mode === 'read' || !database || held) return database;
    held = { path, database, isLent: false };
  }
  const loan = held;
  loan.isLent = true;
  return Object.assign(Object.create(loan.database), {
    checkpoint: async () => undefined,
    async close() {
      loan.isLent = false;
    },
  });
}
