// Each call on a share holds one of Node's I/O threads until the server answers, and Node has four. libuv reads their
// number from UV_THREADPOOL_SIZE once, when the first is needed. A value that the user has set stands.
import { shareMounts } from '../source/disk-kind.js';

export const IO_THREADS = '64';

/** Call it before anything asynchronous. On Windows, libuv sees only the environment that the process started with. */
export function askForIoThreads(): void {
  // A thread that has run a statement keeps some of DuckDB's memory, so a machine with no share is better off without them.
  if (process.platform !== 'win32' && shareMounts()?.length !== 0) process.env.UV_THREADPOOL_SIZE ||= IO_THREADS;
}
