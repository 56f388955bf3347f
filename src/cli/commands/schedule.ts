import type { Command } from 'commander';
import { examples, loadOptions } from '../options.js';

export function scheduleCommand(program: Command): void {
  const command = program
    .command('schedule')
    .description('load at the times of a cron expression')
    .option('--cron <expression>', 'minute, hour, day, month and weekday; or six fields with the seconds first')
    .action(run);
  loadOptions(command)
    .options.find(({ long }) => long === '--dry-run')
    ?.hideHelp();
  examples(command, 'schedule logs --cron "30 4 * * *" --timezone Europe/Amsterdam --archive archive');
}

async function run(paths: string[], _flags: object, command: Command): Promise<void> {
  const signals = (await import('../signals.js')).stopSignals(0);
  const { settingsOf } = await import('../terminal.js');
  const settings = await settingsOf(command, paths);
  if (await (await import('../relaunch.js')).relaunchedForShare(settings, signals.signal)) return;
  const [{ sayIfHeard, serviceHost }, { summaryLines }, { schedule }] = await Promise.all([
    import('../serve.js'),
    import('../load-summary.js'),
    import('../../service/schedule.js'),
  ]);
  const host = serviceHost(signals, (result, milliseconds) => summaryLines(result, settings, milliseconds));
  await schedule(settings, { ...host, onNext: settings.json ? undefined : sayIfHeard });
}
