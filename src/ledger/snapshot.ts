import type { KnownFile } from '../model/file.js';
import type { LogFormat } from '../model/log-format.js';
import type { TextLimits } from '../model/table.js';
import type { Scan } from '../source/find.js';
import type { Database } from '../store/database.js';
import { type DismissedPattern, dismissedPatterns } from '../store/queries/dismissals.js';
import { firstUnsettled } from '../store/queries/rejections.js';
import { readKnownFiles } from './files.js';
import { findOwner } from './owner.js';

/** What a load is planned from. It is read with no lock, so it only chooses the files to open. */
export interface LedgerSnapshot {
  owner: string;
  /** By path. */
  known: Map<string, KnownFile>;
  /** The paths in the archive that files were moved to. */
  archived: Set<string>;
  /** For each log that has one, where its first open or ignored rejection starts. */
  firstUnsettled: Map<number, number>;
  /** By the name of the format. */
  limits: Record<string, TextLimits>;
  dismissedPatterns: DismissedPattern[];
}

/** The search of the sources may still be going on. */
export async function readSnapshot(
  db: Database,
  formats: readonly LogFormat[],
  scan: Scan | Promise<Scan>,
): Promise<LedgerSnapshot> {
  const owner = await findOwner(db, scan);
  const limits: LedgerSnapshot['limits'] = {};
  for (const { name, table } of formats) limits[name] = await db.textLimits(table);
  const unsettled = await db.rows(firstUnsettled());
  const known = await readKnownFiles(db, owner);
  const archived = new Set<string>();
  for (const { archive_path } of known.values()) if (archive_path) archived.add(archive_path);
  return {
    owner,
    known,
    archived,
    firstUnsettled: new Map(unsettled.map((row) => [row.file_id, row.span_start])),
    limits,
    dismissedPatterns: await db.rows(dismissedPatterns),
  };
}
