// Preloaded into the executable. At the moment that KILL_AT names, it sends a signal to its own process.
import fs from 'node:fs';
import promises from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { promisify } from 'node:util';

const { call, nth, delay = 0, signal = 'SIGKILL', hang } = JSON.parse(process.env.KILL_AT);
let count = 0;

/** With a delay, the call is under way at the kill. It is never let finish, or the run could end first. */
function watch(owner, method, name = method) {
  const real = owner[method];
  owner[method] = function (...args) {
    if ((call !== 'any' && call !== name) || ++count !== nth) return real.apply(this, args);
    const kill = () => process.kill(process.pid, signal);
    if (signal !== 'SIGKILL') {
      kill();
      const heard = new Promise((resolve) => process.once(signal, resolve));
      const alive = setInterval(() => undefined, 1000);
      // Opening a pipe that nobody writes to blocks a thread, as a dead share does.
      return hang ? real(hang) : heard.then(() => clearInterval(alive) ?? real.apply(this, args));
    }
    if (delay === 0) kill();
    setTimeout(kill, delay);
    return real.apply(this, args).then(...Array(2).fill(() => new Promise(() => undefined)));
  };
}

for (const method of ['open', 'mkdir', 'link', 'unlink', 'copyFile', 'utimes', 'rm', 'rmdir']) watch(promises, method);
fs.open[promisify.custom] = promisify(fs.open.bind(fs));
watch(fs.open, promisify.custom, 'read');
syncBuiltinESMExports();

const { LedgerChanges } = await import('../../dist/ledger/changes.js');
// It is called inside a batch's transaction, after the hits are inserted.
watch(LedgerChanges.prototype, 'writeLogs', 'hits');
const { BatchWriter } = await import('../../dist/load/batch-writer.js');
watch(BatchWriter.prototype, 'commit');
