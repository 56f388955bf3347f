// Loaded into a measured process. Each call on a path below MOSS_ETL_BENCH_SHARE, or on a file that was opened there,
// first waits for a network's round trip. A real share holds one of Node's few I/O threads for that time, and so a call
// here waits for its turn too.
import fs = require('node:fs');
import modules = require('node:module');
import timers = require('node:timers/promises');

const DELAY_MS = 20;
const share = process.env.MOSS_ETL_BENCH_SHARE as string;
const lanes: Promise<void>[] = Array(Number(process.env.UV_THREADPOOL_SIZE ?? 4)).fill(Promise.resolve());
const opened = new Set<unknown>();
let calls = 0;

const isRemote = (target: unknown): boolean => opened.has(target) || String(target).startsWith(share);

function roundTrip(): Promise<void> {
  const lane = calls++ % lanes.length;
  lanes[lane] = lanes[lane].then(() => timers.setTimeout(DELAY_MS));
  return lanes[lane];
}

type Calls = Record<string, (...args: unknown[]) => unknown>;

for (const name of ['open', 'read', 'fstat', 'close', 'stat', 'lstat', 'readdir']) {
  const owner = fs as unknown as Calls;
  const real = owner[name];
  owner[name] = (...args) => {
    if (!isRemote(args[0])) return real(...args);
    const done = args.pop() as (...results: unknown[]) => void;
    if (name === 'close') opened.delete(args[0]);
    const noting = (...results: unknown[]): void => {
      if (name === 'open' && !results[0]) opened.add(results[1]);
      done(...results);
    };
    return void roundTrip().then(() => real(...args, noting));
  };
  // `promisify` takes the names of a call's results from a symbol on it.
  for (const symbol of Object.getOwnPropertySymbols(real)) Reflect.set(owner[name], symbol, Reflect.get(real, symbol));
}

for (const name of ['stat', 'lstat', 'readdir', 'realpath']) {
  const owner = fs.promises as unknown as Calls;
  const real = owner[name];
  owner[name] = (...args) => (isRemote(args[0]) ? roundTrip().then(() => real(...args)) : real(...args));
}
modules.syncBuiltinESMExports();
