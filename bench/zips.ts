// A zipped tree against `unzip` and a load. It needs Info-ZIP's `zip` and `unzip`.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Comparison } from './comparisons.js';
import { FOLDER, made, tree } from './data.js';
import type { Side } from './measure.js';
import { loading, resetDb, rival, SCRATCH_DB } from './sides.js';

const HITS = 1_000_000;
const UNPACKED = join(FOLDER, 'unpacked');

async function pair(files: number, perDay: number, what: string): Promise<Side[]> {
  const root = await tree(HITS, files, perDay);
  const zip = await made(
    `${HITS}-in-${files}.zip`,
    (path) => void execFileSync('zip', ['-qr', path, '.'], { cwd: root }),
  );
  const unzipping = rival('unzip, and a load', 'unzip-and-load', [zip, UNPACKED, SCRATCH_DB], `"inserted":${HITS},`);
  const before = (): void => {
    rmSync(UNPACKED, { recursive: true, force: true });
    resetDb();
  };
  return [loading(`A million hits in a zip of ${what}`, zip, HITS, { before }), { ...unzipping, before }];
}

export async function zips(): Promise<Comparison> {
  return {
    sides: [...(await pair(1, 1, 'one file')), ...(await pair(5000, 20, '5,000 files'))],
    targets: ([one, oneUnzipped, many, manyUnzipped]) => [
      ['A zip of one file against unzip and a load', one.median / oneUnzipped.median, 'at most 1'],
      ['A zip of 5,000 files against unzip and a load', many.median / manyUnzipped.median, 'at most 1'],
    ],
    after: async () => rmSync(UNPACKED, { recursive: true, force: true }),
  };
}
