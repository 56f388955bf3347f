import type { Command } from 'commander';
import { collectGarbageSooner } from '../heap.js';
import { examples, loadOptions } from '../options.js';

export function loadCommand(program: Command): void {
  const command = program.command('load').description('load folders or files of usage logs, once').action(load);
  examples(
    loadOptions(command),
    'load logs',
    'load logs --db usage.duckdb --server WFE1 --archive archive',
    'load logs --db usage.duckdb --delete --dry-run',
  );
}

async function load(paths: string[], _flags: object, command: Command): Promise<void> {
  const { signal, giveUp } = (await import('../signals.js')).stopSignals();
  // DuckDB starts on another thread while the settings are read. A load into SQL Server must not need it to work.
  await import('../../store/duckdb/engine.js').then(
    ({ startSpareEngine }) => startSpareEngine(),
    () => undefined,
  );
  const { say, settingsOf } = await import('../terminal.js');
  const settings = await settingsOf(command, paths);
  if (await (await import('../relaunch.js')).relaunchedForShare(settings, signal)) return;
  const [{ loadAndPrune }, { processHost }, { EXIT_STATUS, summaryLines }] = await Promise.all([
    import('../../service/load-and-prune.js'),
    import('../../core/host.js'),
    import('../load-summary.js'),
  ]);
  // DuckDB needs that memory. A load into SQL Server has it to spare, and each collection would keep the server waiting.
  if (settings.db.dialect === 'duckdb') collectGarbageSooner();
  const host = { ...processHost(signal), giveUp };
  const showBar = host.stderr.terminal && !settings.quiet && !settings.verbose;
  const bar = showBar ? (await import('../progress-bar.js')).withProgressBar(host) : undefined;
  const start = host.clock.now();
  const result = await loadAndPrune(settings, bar ?? host).finally(() => bar?.stop());
  process.exitCode = result.status === 'canceled' ? signal.reason : EXIT_STATUS[result.status];
  await say(...summaryLines(result, settings, host.clock.now() - start));
}
