// A reader can let go of its file and keep its temporary tables. A load can then write to the file.
import { statSync } from 'node:fs';
import type { Database } from '../database.js';
import { sql, verbatim } from '../statement.js';
import { sqlText } from './driver.js';

/** `store` is the name under which open.ts attaches the file. */
export async function detachFile(db: Database): Promise<void> {
  await db.run(sql`USE memory; DETACH store`);
}

/** Throws a `TransientError` while a writer holds the file. */
export async function attachFile(db: Database, realPath: string): Promise<void> {
  await db.run(sql`ATTACH ${verbatim(sqlText(realPath))} AS store (TYPE duckdb, READ_ONLY); USE store`);
}

/** Differs after any commit. Take it while the file is attached, when no writer can be at work. */
export function fileStamp(realPath: string): string {
  const stamps = [realPath, `${realPath}.wal`].map((path) => {
    const stat = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stat && `${stat.ino} ${stat.size} ${stat.mtimeNs}`;
  });
  return stamps.join();
}
