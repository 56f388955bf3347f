import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { EtlError, UsageError } from '../core/errors.js';
import type { Host } from '../core/host.js';
import { type FileState, MACHINE, setFileState } from '../ledger/files.js';
import { recorded } from '../runs/recorded.js';
import { retryPolicyOf, type Settings } from '../settings/settings.js';
import type { Database, ResultSet } from '../store/database.js';
import { withDatabase } from '../store/open.js';
import { query } from '../store/sql.js';

export function listFiles(db: Database): Promise<ResultSet> {
  return db.select(query('list-files'));
}

type Listed = { path_key: string; machine: string; state: FileState; reason: string | null };

/** Accepts a file that is set aside or failed. `given` may be another machine's path, as `files` lists it. */
export async function dismissFile(settings: Settings, host: Host, given: string, reason: string): Promise<string> {
  if (reason.trim() === '') throw new UsageError('--reason is empty. Say why, for the record.');
  const path = await realpath(given).catch(() => resolve(given));
  return withDatabase(settings.db, 'write', retryPolicyOf(settings, host), async (db) => {
    const listed = await db.rows<Listed>(query('file-to-dismiss'), { path, given });
    const waiting = listed.filter(({ state }) => state === 'set aside' || state === 'failed');
    const file = waiting.find(({ machine }) => machine === MACHINE) ?? waiting[0];
    if (listed.length === 0) throw new EtlError(`${path} is not a known file. "moss-etl files" lists them.`);
    if (!file) throw new EtlError(`${path} is not set aside: its state is "${listed[0].state}".`);
    return recorded('dismiss', db, settings, host, async (run) => {
      const change = { state: 'dismissed', reason, execution_id: run.id } as const;
      await db.transaction((session) => setFileState(session, [file.path_key], change));
      run.root.emit('OnInformation', `${path} is dismissed: ${reason}. It was ${file.state}: ${file.reason}`);
      return `Dismissed ${path}. It is skipped while its size stays the same, and is never retired.`;
    });
  });
}
