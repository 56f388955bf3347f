// Whose file states a loader uses. Two machines that load `D:\Logs` into one SQL Server have different files there, so
// each has states of its own, under its host name. But a container may get a new host name at every run, and must
// find the states that it had. A DuckDB file serves one machine, so it has one state for each path, and the owner ''.
import { hasLeft } from '../model/file.js';
import type { Scan } from '../source/find.js';
import { folderIdentity } from '../source/folder-identity.js';
import type { Database } from '../store/database.js';
import { deleteSourceFolders, type SourceFolder, sourceFolders } from '../store/queries/files.js';
import { loadTimes } from '../store/queries/status.js';
import { inGroups } from '../store/statement.js';
import { MACHINE, pathKey, readKnownFiles } from './files.js';

/** This machine's name, or the earlier name under which it loaded these very folders. */
export async function findOwner(db: Database, searching: Scan | Promise<Scan>): Promise<string> {
  if (db.dialect === 'duckdb') return '';
  const known = await db.rows(sourceFolders());
  if (known.length === 0 || known.some(({ machine }) => machine === MACHINE)) return MACHINE;
  const scan = await searching;
  const ours = await foldersOf(scan, MACHINE);
  const same = known.filter((old) =>
    ours.some(({ path, folder_id }) => path === old.path && folder_id === old.folder_id),
  );
  for (const machine of new Set(same.map((folder) => folder.machine))) {
    // A machine that was cloned from another has its folders' identities, so two more things must hold.
    if (!(await runsBesideThisOne(db, machine)) && (await hasTheseFiles(db, machine, scan))) return machine;
  }
  return MACHINE;
}

/** Notes which folders the owner's sources are, for `findOwner`. */
export async function rememberSources(db: Database, owner: string, scan: Scan): Promise<void> {
  if (db.dialect === 'duckdb') return;
  const known = new Map((await db.rows(sourceFolders())).map(({ path_key, folder_id }) => [path_key, folder_id]));
  const changed = (await foldersOf(scan, owner)).filter(({ path_key, folder_id }) => known.get(path_key) !== folder_id);
  if (changed.length === 0) return;
  const release = await db.lock('moss-etl sources');
  await db
    .transaction(async (session) => {
      for (const keys of inGroups(changed.map(({ path_key }) => path_key)))
        await session.run(deleteSourceFolders(keys));
      await session.insert(
        'internal.sources',
        changed.map((folder) => ({ ...folder })),
      );
    })
    .finally(release);
}

async function foldersOf({ reached }: Scan, machine: string): Promise<SourceFolder[]> {
  const folders: SourceFolder[] = [];
  for (const path of new Set(reached.values())) {
    const folder_id = await folderIdentity(path);
    if (folder_id) folders.push({ path_key: pathKey(machine, path), machine, path, folder_id });
  }
  return folders;
}

/** Whether a machine of that name has loaded since this one first did. An earlier name of this one can't have. */
async function runsBesideThisOne(db: Database, machine: string): Promise<boolean> {
  const times = await db.rows(loadTimes());
  const [theirs, ours] = [machine, MACHINE].map((name) => times.find((row) => row.machine_name.toLowerCase() === name));
  return theirs !== undefined && ours !== undefined && theirs.last_time > ours.first_time;
}

/** False when that machine knew some of the paths that are here, and all as other files. */
async function hasTheseFiles(db: Database, machine: string, { inputs }: Scan): Promise<boolean> {
  const known = await readKnownFiles(db, machine);
  const sameStamp = inputs.flatMap(({ key, container }) => {
    const file = known.get(key);
    return file?.stamp && !hasLeft(file.state) ? [file.stamp === container.stamp] : [];
  });
  return sameStamp.length === 0 || sameStamp.includes(true);
}
