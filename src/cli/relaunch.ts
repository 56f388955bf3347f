// On Windows only a new process can have more I/O threads: see io-threads.ts. That costs a second start-up, so it is
// done only for a share.
import { once } from 'node:events';
import type { Settings } from '../settings/settings.js';
import { mayBeWindowsShare } from '../source/disk-kind.js';
import { IO_THREADS } from './io-threads.js';

/**
 * True when another process has run the whole command, and its exit status is now ours. It shares our console, so it
 * gets each Ctrl+C itself. If we are killed, Windows ends it too, since libuv puts each child into a job.
 */
export async function relaunchedForShare(
  { sources, archive }: Pick<Settings, 'sources' | 'archive'>,
  signal?: AbortSignal,
): Promise<boolean> {
  if (process.platform !== 'win32' || process.env.UV_THREADPOOL_SIZE) return false;
  const paths = [...sources.map(({ path }) => path), ...(archive ? [archive] : [])];
  if (!(await Promise.all(paths.map(mayBeWindowsShare))).includes(true)) return false;
  const { spawn } = await import('node:child_process');
  if (signal?.aborted) return false;
  try {
    const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
      stdio: 'inherit',
      env: { ...process.env, UV_THREADPOOL_SIZE: IO_THREADS },
    });
    const [status] = await once(child, 'exit');
    process.exitCode = status ?? 1;
    return true;
  } catch {
    // It could not be started, as under a policy against child processes. Four threads do the same work, more slowly.
    return false;
  }
}
