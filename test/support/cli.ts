import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { closeHeld } from './held-open.js';

export const EXECUTABLE = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Starts the real executable. `done` gives its exit status or signal and all that it printed. */
export function start(args, { env = {}, ...options } = {}) {
  const { MOSS_ETL_DB: _, ...inherited } = process.env;
  const child = spawn(process.execPath, [EXECUTABLE, ...args], {
    env: { ...inherited, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const done = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (status, signal) => resolve({ status, signal, ...output }));
  });
  return { child, output, done };
}

export async function cli(args, options = {}) {
  await closeHeld();
  return start(args, options).done;
}
