// Loaded into a measured process. Each call on a path below MOSS_ETL_BENCH_SHARE, or on a file that was opened there,
// first waits for a network's round trip. A real share holds one of Node's I/O threads for that time, and so a call
// here waits for a free one too. A synchronous call stops the main thread instead.
import fs = require('node:fs');
import modules = require('node:module');
import timers = require('node:timers/promises');

const DELAY_MS = 20;
const share = process.env.MOSS_ETL_BENCH_SHARE as string;
const threadsAtStart = process.env.UV_THREADPOOL_SIZE;
const opened = new Set<unknown>();
const waiting: (() => void)[] = [];
let freeThreads: number | undefined;

const isRemote = (path: unknown): boolean => typeof path === 'string' && path.startsWith(share);

/** The program may ask for more threads itself. That counts only where Linux shows that it has got them. */
function ioThreads(): number {
  // They start with the first call that needs one.
  fs.access(process.execPath, () => undefined);
  const asked = Number(process.env.UV_THREADPOOL_SIZE ?? 4);
  const hasThem = process.platform === 'linux' && fs.readdirSync('/proc/self/task').length > asked;
  return hasThem ? asked : Number(threadsAtStart ?? 4);
}

async function roundTrip(): Promise<void> {
  freeThreads ??= ioThreads();
  if (freeThreads > 0) freeThreads--;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  await timers.setTimeout(DELAY_MS);
  const next = waiting.shift();
  if (next) next();
  else freeThreads++;
}

type Call = (...args: unknown[]) => unknown;

function replace(owner: object, name: string, slow: (real: Call, args: unknown[]) => unknown): void {
  const real: Call | undefined = Reflect.get(owner, name);
  if (!real) return;
  const either: Call = (...args) => {
    if (!opened.has(args[0]) && !args.slice(0, 2).some(isRemote)) return real(...args);
    if (name.startsWith('close')) opened.delete(args[0]);
    return slow(real, args);
  };
  // `promisify` takes the names of a call's results from a symbol on it.
  for (const key of [...Object.getOwnPropertySymbols(real), 'native']) Reflect.set(either, key, Reflect.get(real, key));
  Reflect.set(owner, name, either);
}

const CALLS = `open read write fstat fsync close stat lstat access readdir realpath readFile
  mkdir rmdir rm link rename unlink copyFile chmod utimes`;

for (const name of CALLS.split(/\s+/)) {
  const noted = (result: unknown): unknown => {
    if (name === 'open' && typeof result === 'number') opened.add(result);
    return result;
  };
  replace(fs, name, (real, args) => {
    const done = args.pop() as Call;
    const end: Call = (error, result, ...more) => done(error, noted(result), ...more);
    roundTrip().then(() => real(...args, end));
  });
  replace(fs.promises, name, async (real, args) => {
    await roundTrip();
    return noted(await real(...args));
  });
  replace(fs, `${name}Sync`, (real, args) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, DELAY_MS);
    return noted(real(...args));
  });
}

// Linux would list the share among its mounts.
const { readFileSync } = fs;
Reflect.set(fs, 'readFileSync', (...args: Parameters<typeof readFileSync>) => {
  const content = readFileSync(...args);
  return args[0] === '/proc/self/mounts'
    ? `${content}//farm/logs ${share.replaceAll(' ', '\\040')} cifs rw 0 0\n`
    : content;
});
modules.syncBuiltinESMExports();
