// Lists every folder and takes one stat of each file.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

function walk(folder: string): number {
  let files = 0;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    files += entry.isDirectory() ? walk(path) : Number(statSync(path).isFile());
  }
  return files;
}

console.log(`"found":${walk(process.argv[2])}`);
