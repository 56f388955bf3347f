import pLimit from 'p-limit';
import { vi } from 'vitest';
import * as heap from '../../src/cli/heap.js';
import { runProgram } from '../../src/cli/program.js';

const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGTERM', 'SIGBREAK'];
const LISTENED_TO = [...SIGNALS.map((name) => [process, name]), [process.stdout, 'error'], [process.stderr, 'error']];
const oneAtATime = pLimit(1);

/**
 * Runs a command line in this process, which is several times quicker than the executable, and gives its exit status and
 * all that it printed. `db` is the value of `MOSS_ETL_DB`. Use `cli` where the process matters: its signals, environment,
 * streams or locks.
 */
export function inProcess(args, { cwd = process.cwd(), db = undefined } = {}) {
  return oneAtATime(async () => {
    const output = { stdout: '', stderr: '' };
    const [cwdBefore, listenersBefore] = [process.cwd(), LISTENED_TO.map(([from, name]) => from.listeners(name))];
    const capture = (name) =>
      vi.spyOn(process[name], 'write').mockImplementation((text, done) => {
        output[name] += text;
        done?.();
        return true;
      });
    const spies = [capture('stdout'), capture('stderr'), vi.spyOn(heap, 'collectGarbageSooner').mockReturnValue()];
    vi.stubEnv('MOSS_ETL_DB', db);
    process.chdir(cwd);
    try {
      await runProgram(args);
      return { status: process.exitCode ?? 0, ...output };
    } finally {
      process.exitCode = undefined;
      process.chdir(cwdBefore);
      for (const spy of spies) spy.mockRestore();
      for (const [index, [from, name]] of LISTENED_TO.entries()) {
        for (const added of from.listeners(name)) if (!listenersBefore[index].includes(added)) from.off(name, added);
      }
    }
  });
}
