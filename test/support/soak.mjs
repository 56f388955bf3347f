// Makes 2,000 passes of `watch` in a process of its own, and prints what that process holds along the way.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { watch } from '../../dist/service/watch.js';
import { resolveSettings } from '../../dist/settings/settings.js';

const { options, log, whole, every } = JSON.parse(process.argv[2]);
const [PASSES, bytes] = [2000, readFileSync(whole)];
const stop = new AbortController();
const samples = [];
let [pass, runs, time] = [0, 0, Date.parse('2008-04-29T00:00:00Z')];

async function sleep(milliseconds) {
  time += milliseconds;
  pass++;
  appendFileSync(join(options.sources[0], 'diagnostic.log'), 'a line\n');
  if (pass % every === 0) writeFileSync(log, bytes.subarray(0, (bytes.length * (pass + every)) / PASSES));
  if (pass % 500 === 0) {
    for (let round = 0; round < 3; round++) await new Promise((resolve) => setImmediate(resolve, globalThis.gc()));
    const { heapUsed, rss } = process.memoryUsage();
    const [files, threads] = ['fd', 'task'].map((folder) => readdirSync(`/proc/self/${folder}`).length);
    samples.push({ heapUsed, rss, files, threads });
  }
  if (pass === PASSES) stop.abort();
}

await watch(await resolveSettings(options, {}), {
  clock: { now: () => time, sleep },
  signal: stop.signal,
  giveUp: new AbortController().signal,
  stderr: { terminal: false, write: () => undefined },
  onRun: () => runs++,
});
console.log(JSON.stringify({ runs, samples }));
