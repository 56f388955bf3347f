import type { Command } from 'commander';
import { examples, loadOptions } from '../options.js';

export function watchCommand(program: Command): void {
  const command = program
    .command('watch')
    .description('keep loading as files appear and grow')
    .option('--interval <seconds>', 'how often to look (default: 30)')
    .action(run);
  loadOptions(command)
    .options.find(({ long }) => long === '--dry-run')
    ?.hideHelp();
  examples(command, 'watch logs', 'watch logs --archive archive --blackout 01:00-03:00 --alert-after 6h');
}

async function run(paths: string[], _flags: object, command: Command): Promise<void> {
  const signals = (await import('../signals.js')).stopSignals(0);
  const { settingsOf } = await import('../terminal.js');
  const settings = await settingsOf(command, paths);
  if (await (await import('../relaunch.js')).relaunchedForShare(settings, signals.signal)) return;
  const [{ serviceHost }, { summaryLine }, { watch }] = await Promise.all([
    import('../serve.js'),
    import('../load-summary.js'),
    import('../../service/watch.js'),
  ]);
  const host = serviceHost(signals, (result, milliseconds) => [summaryLine(result, settings, milliseconds)]);
  await watch(settings, host);
}
