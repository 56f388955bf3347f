// What a plain load is not: starting up, verifying, deleting, a slow share and a long backfill.
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Comparison } from './comparisons.js';
import { FOLDER, made, tree } from './data.js';
import { here, type Side } from './measure.js';
import { loadedDb, loading, MOSS_ETL, resetDb } from './sides.js';

const MILLION = 1_000_000;

export async function startUp(): Promise<Comparison> {
  const empty = await made('empty', (path) => void mkdirSync(path));
  const schema = await loadedDb('schema', empty);
  return {
    sides: [
      loading('A load of an empty folder', empty, 0, { before: () => resetDb(schema) }),
      loading('The same, creating the database', empty, 0),
      { label: 'node -e 0', args: ['-e', '0'] },
    ],
    targets: ([load, , node]) => [['Start-up against node -e 0', load.median / node.median, 'at most 3.5']],
  };
}

export async function verifying(): Promise<Comparison> {
  const [large, small] = [await tree(10 * MILLION, 10), await tree(30_000, 3000, 20)];
  const [largeDb, smallDb] = [await loadedDb('ten-million', large), await loadedDb('three-thousand', small)];
  const verify = (label: string, args: string[], expect: string): Side => ({
    label,
    args: [MOSS_ETL, 'verify', ...args],
    expect,
  });
  return {
    sides: [
      loading('A load of ten million hits', large, 10 * MILLION),
      verify('verify of them against the ledger', ['--db', largeDb], '10,000,000 rows'),
      loading('A load of 3,000 files of 10 hits', small, 30_000),
      verify('verify of them against the files', [small, '--db', smallDb], '30,000 records'),
    ],
    targets: ([loadLarge, verifyLarge, loadSmall, verifySmall]) => [
      ['verify of ten million against their load', verifyLarge.median / loadLarge.median, 'at most 1'],
      ['verify of ten million, memory in MB', verifyLarge.memory, 'at most 500'],
      ['verify of 3,000 files against their load', verifySmall.median / loadSmall.median, 'at most 2'],
    ],
  };
}

export async function deleting(): Promise<Comparison> {
  const [original, copy] = [await tree(MILLION, 100, 20), join(FOLDER, 'to-delete')];
  const before = (): void => {
    resetDb();
    cpSync(original, copy, { recursive: true, preserveTimestamps: true });
  };
  const args = ['--settle', '0'];
  return {
    sides: [
      loading('A million hits in 100 files', copy, MILLION, { before, args }),
      loading('The same with --delete', copy, MILLION, {
        before,
        args: [...args, '--delete'],
        expect: '"deleted":100',
      }),
    ],
    targets: ([plain, deleted]) => [['--delete against a load without', deleted.median / plain.median, 'at most 2']],
    after: async () => rmSync(copy, { recursive: true, force: true }),
  };
}

export async function slowShare(): Promise<Comparison> {
  const root = await tree(400_000, 2000, 20);
  const local = loading('2,000 files of 200 hits', root, 400_000);
  process.env.MOSS_ETL_BENCH_SHARE = root;
  const args = ['--require', here('./slow-share.cjs'), ...local.args];
  return {
    sides: [local, { ...local, label: 'The same, with 20 ms for each call', args }],
    targets: ([near, far]) => [['A slow share against a local disk', far.median / near.median, 'at most 3']],
  };
}

export async function backfill(): Promise<Comparison> {
  return {
    sides: [
      loading('A backfill of ten million hits', await tree(10 * MILLION, 10), 10 * MILLION),
      loading('A backfill of 50 million hits', await tree(50 * MILLION, 50), 50 * MILLION),
    ],
    targets: ([ten, fifty]) => [
      ['50 million against ten million, time', fifty.median / ten.median, 'at most 5.5'],
      ['50 million, memory in MB', fifty.memory, 'at most 600'],
    ],
  };
}
