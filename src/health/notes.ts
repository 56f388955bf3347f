// Small JSON files that tell `status` what the database can't, because it is held or could not be opened.
// A note is a courtesy: no failure to write one may fail a load.
import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';

/** A reader never sees half a note. It gets the permissions of the file `like`, or else is private. */
export function writeNote(path: string, note: object, like?: string): boolean {
  const unfinished = `${path}.new`;
  try {
    const mode = like === undefined ? 0o600 : statSync(like).mode & 0o666;
    removeNote(unfinished);
    writeFileSync(unfinished, JSON.stringify(note), { mode, flag: 'wx' });
    renameSync(unfinished, path);
    return true;
  } catch {
    removeNote(unfinished);
    return false;
  }
}

export function readNote<Note>(path: string): Promise<Note | undefined> {
  return readFile(path, 'utf8')
    .then((text) => JSON.parse(text))
    .catch(() => undefined);
}

export function removeNote(path: string): void {
  try {
    rmSync(path, { force: true });
  } catch {
    // Its reader tells an outdated note by its time or its process.
  }
}
