// So many passes of `watch` with no pause between them, and a count of the log files that they open.
import fs from 'node:fs';

const [source, db, wanted] = process.argv.slice(2);
let opened = 0;
const { open } = fs;
fs.open = ((...args: Parameters<typeof open>): void => {
  if (String(args[0]).endsWith('.log')) opened++;
  open(...args);
}) as typeof open;

const { processHost } = await import('../../dist/core/host.js');
const { watch } = await import('../../dist/service/watch.js');
const { resolveSettings } = await import('../../dist/settings/settings.js');

const stop = new AbortController();
let passes = 0;
const sleep = async (): Promise<void> => {
  if (++passes === Number(wanted)) stop.abort();
};
const host = { ...processHost(), signal: stop.signal, clock: { now: Date.now, sleep } };
await watch(await resolveSettings({ sources: [source], db }), {
  ...host,
  onRun: () => undefined,
});
console.log(`"opened":${opened},`);
