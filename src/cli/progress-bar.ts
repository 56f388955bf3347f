import { SingleBar } from 'cli-progress';
import type { Clock } from '../core/clock.js';
import { duration, grouped } from '../core/text.js';
import type { LoadHost } from '../load/context.js';
import type { Progress } from '../load/observers/progress.js';

/** Work that is over sooner needs no bar. */
const SHOW_AFTER_MS = 500;

/** `done` of `total` units, such as files. The bar's length and the time left follow their size. */
interface Step {
  unit: string;
  done: number;
  total: number;
  size: number;
  totalSize: number;
  rows: number;
}

/** A bar on standard error. It starts again when the unit changes. */
export class ProgressBar {
  private readonly bar = new SingleBar({
    format: '{bar} {percentage}%  {units}  {rows} rows  {rate} rows/s  {left} left',
    barsize: 16,
    barCompleteChar: '#',
    barIncompleteChar: '.',
    clearOnComplete: true,
    // The library otherwise turns the terminal's line wrapping off, which a kill would leave so.
    linewrap: true,
  });
  private phase: { unit: string; startTime: number } | undefined;

  constructor(private readonly clock: Clock) {}

  show({ unit, done, total, size, totalSize, rows }: Step): void {
    if (this.phase?.unit !== unit) {
      this.stop();
      this.phase = { unit, startTime: this.clock.now() };
    }
    const elapsed = this.clock.now() - this.phase.startTime;
    if (elapsed < SHOW_AFTER_MS || size === 0) return;
    const figures = {
      units: `${grouped(done)}/${grouped(total)} ${unit}`,
      rows: grouped(rows),
      rate: grouped(Math.round((rows * 1000) / elapsed)),
      left: duration((elapsed * (totalSize - size)) / size),
    };
    if (this.bar.isActive) this.bar.update(size, figures);
    else this.bar.start(totalSize, size, figures);
  }

  stop(): void {
    if (this.bar.isActive) this.bar.stop();
  }
}

/** The host with a bar, which makes way for each log line. Call `stop` when the run ends. */
export function withProgressBar(host: LoadHost): LoadHost & { stop(): void } {
  const bar = new ProgressBar(host.clock);
  const onProgress = ({ files, totalFiles, bytes, totalBytes, rows }: Progress): void =>
    bar.show({ unit: 'files', done: files, total: totalFiles, size: bytes, totalSize: totalBytes, rows });
  const write = (text: string): void => {
    bar.stop();
    host.stderr.write(text);
  };
  return { ...host, onProgress, stderr: { ...host.stderr, write }, stop: () => bar.stop() };
}
