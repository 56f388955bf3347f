#!/usr/bin/env node
// The build turns this file into CommonJS. Node reads an ES module through its I/O threads, which fixes their number.
import { loadBundle } from './bundle.js';
import { askForIoThreads } from './io-threads.js';

askForIoThreads();

/** Node's own status for a top-level `await` that never ends. Work that was left undone must not exit 0. */
function endUnfinished(): void {
  process.exitCode = 13;
}

process.once('beforeExit', endUnfinished);
loadBundle()
  .runProgram(process.argv.slice(2))
  .then(() => process.off('beforeExit', endUnfinished));
