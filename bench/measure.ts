import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export interface Side {
  label: string;
  /** Not timed. */
  before?(): Promise<void> | void;
  /** Node's arguments. */
  args: string[];
  /** What its output must hold, so that a side that did less can't win. */
  expect?: string;
  status?: number;
  openFiles?: number;
}

export interface Figures {
  /** Wall seconds. */
  median: number;
  least: number;
  most: number;
  /** The highest peak of resident memory, in MB. */
  memory: number;
}

export const ROUNDS = Number(process.env.MOSS_ETL_BENCH_ROUNDS ?? 5);

export function here(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}

export function runOnce({ label, args, expect = '', status = 0, openFiles }: Side): {
  seconds: number;
  memory: number;
} {
  const node = [process.execPath, '--require', here('./peak.cjs'), ...args];
  const [program, ...rest] = openFiles ? ['sh', '-c', `ulimit -n ${openFiles}; exec "$@"`, 'sh', ...node] : node;
  const start = performance.now();
  const run = spawnSync(program, rest, {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const seconds = (performance.now() - start) / 1000;
  if (run.status !== status || !run.stdout.includes(expect)) {
    throw new Error(
      `"${label}" ended with ${run.status}, or without ${expect}:\n${run.stdout}${run.stderr.slice(-2000)}`,
    );
  }
  return { seconds, memory: (Number(run.output[3]) * 1024) / 1e6 };
}

/** Runs the sides in turn, round after round, so that a slow minute of the machine falls on all of them. */
export async function measure(sides: Side[]): Promise<Figures[]> {
  const runs = sides.map(() => ({ seconds: [] as number[], memory: 0 }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, side] of sides.entries()) {
      await side.before?.();
      const { seconds, memory } = runOnce(side);
      runs[index].seconds.push(seconds);
      runs[index].memory = Math.max(runs[index].memory, memory);
    }
  }
  return runs.map(({ seconds, memory }) => {
    const sorted = seconds.toSorted((a, b) => a - b);
    return { median: sorted[sorted.length >> 1], least: sorted[0], most: sorted[sorted.length - 1], memory };
  });
}
