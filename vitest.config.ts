import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const ALL = 'test/**/*.test.ts';
/** A file that replaces modules needs a process of its own. The others share one, and so load the product once. */
const MOCKING = readdirSync(join(import.meta.dirname, 'test'), { recursive: true, encoding: 'utf8' })
  .map((file) => `test/${file.replaceAll('\\', '/')}`)
  .filter((file) => file.endsWith('.test.ts'))
  .filter((file) => /\bvi\.(mock|doMock|resetModules)\(/.test(readFileSync(join(import.meta.dirname, file), 'utf8')));

// With this set, each start of Node.js parses all its certificates. Only a test's SQL Server could need them.
if (!process.env.MOSS_ETL_TEST_MSSQL) delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'shared', include: [ALL], exclude: MOCKING, isolate: false } },
      { extends: true, test: { name: 'isolated', include: MOCKING } },
    ],
    tags: [{ name: 'sql-server', description: 'Needs the server that MOSS_ETL_TEST_MSSQL names.' }],
    restoreMocks: true,
    // With V8's default, the buffers of each large file would have it collect the whole heap many times.
    execArgv: ['--initial-old-space-size=1024'],
    unstubEnvs: true,
    unstubGlobals: true,
    // Tests wait for the disk and for child processes, so one worker more than there are cores keeps them all busy.
    maxWorkers: availableParallelism() + 1,
    // A load that can't open its database leaves a note, which must not go to the developer's own profile.
    env: { XDG_STATE_HOME: join(tmpdir(), 'moss-etl-test-state') },
    // The time-outs only catch a hang. Speed is the benchmark's business.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
