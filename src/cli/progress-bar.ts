import { SingleBar } from 'cli-progress';
import { duration, grouped } from '../core/text.js';
import type { LoadHost } from '../load/context.js';
import type { Progress } from '../load/observers/progress.js';

/** A load that is over sooner needs no bar. */
const SHOW_AFTER_MS = 500;

/** The host with a bar on standard error, which makes way for each log line. Call `stop` when the run ends. */
export function withProgressBar(host: LoadHost): LoadHost & { stop(): void } {
  const bar = new SingleBar({
    format: '{bar} {percentage}%  {files} files  {rows} rows  {rate} rows/s  {left} left',
    barsize: 16,
    barCompleteChar: '#',
    barIncompleteChar: '.',
    clearOnComplete: true,
    // The library otherwise turns the terminal's line wrapping off, which a kill would leave so.
    linewrap: true,
  });
  let startTime: number | undefined;
  const stop = (): void => {
    if (bar.isActive) bar.stop();
  };
  const onProgress = ({ files, totalFiles, bytes, totalBytes, rows }: Progress): void => {
    startTime ??= host.clock.now();
    const elapsed = host.clock.now() - startTime;
    if (elapsed < SHOW_AFTER_MS || bytes === 0) return;
    const figures = {
      files: `${grouped(files)}/${grouped(totalFiles)}`,
      rows: grouped(rows),
      rate: grouped(Math.round((rows * 1000) / elapsed)),
      left: duration((elapsed * (totalBytes - bytes)) / bytes),
    };
    if (bar.isActive) bar.update(bytes, figures);
    else bar.start(totalBytes, bytes, figures);
  };
  const write = (text: string): void => {
    stop();
    host.stderr.write(text);
  };
  return { ...host, onProgress, stderr: { ...host.stderr, write }, stop };
}
