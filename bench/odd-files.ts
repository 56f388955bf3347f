// Files that could make a load's time grow faster than the job does.
import { truncateSync } from 'node:fs';
import type { Comparison } from './comparisons.js';
import { FIRST_DAY, logPath, made, records, traffic, writeLog } from './data.js';
import { loading } from './sides.js';

const [SHARED, OWN] = [5, 5];

/** Files of one day that open with the same records, as health probes make them. */
function openingAlike(files: number): Promise<string> {
  return made(`opening-alike-${files}`, (root) => {
    const hits = traffic(SHARED + files * OWN);
    const opening = [...records(hits, SHARED)];
    for (let number = 0; number < files; number++) {
      writeLog(logPath(root, FIRST_DAY, number), [...opening, ...records(hits, OWN)]);
    }
  });
}

/** The zeros are a hole in the file, so the disk's speed plays no part. */
function zeroTail(gibibytes: number): Promise<string> {
  return made(`zero-tail-${gibibytes}`, (root) => {
    writeLog(logPath(root), records(traffic(1000), 1000));
    truncateSync(logPath(root), gibibytes * 2 ** 30);
  });
}

export async function oddFiles(): Promise<Comparison> {
  return {
    sides: [
      loading('1,000 files of one day that open alike', await openingAlike(1000), 1000 * (SHARED + OWN)),
      loading('4,000 of them', await openingAlike(4000), 4000 * (SHARED + OWN)),
      loading('1,000 hits and a tail of zeros, 4 GiB in all', await zeroTail(4), 1000),
    ],
    targets: ([few, many]) => [['Four times the files that open alike', many.median / few.median, 'at most 4.4']],
  };
}
