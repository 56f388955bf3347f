import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The time-outs only catch a hang. Speed is the benchmark's business.
  test: { include: ['test/**/*.test.ts'], testTimeout: 180_000, hookTimeout: 180_000 },
});
