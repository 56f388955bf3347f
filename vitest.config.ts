import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Tests wait for the disk and for child processes, so one worker more than there are cores keeps them all busy.
    maxWorkers: availableParallelism() + 1,
    // The time-outs only catch a hang. Speed is the benchmark's business.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
