import { once } from 'node:events';
import type { Command } from 'commander';
import { UsageError } from '../../core/errors.js';
import { databaseOptions, examples } from '../options.js';

export function exploreCommand(program: Command): void {
  const command = program
    .command('explore')
    .description('explore the usage in a browser, live on the database')
    .option('--port <number>', 'the port on 127.0.0.1 (default: any that is free)')
    .option('--no-open', 'only print the address')
    .option('--include-automated', 'count crawlers and system accounts as people')
    .option('--anonymize', 'replace user names, also in URLs')
    .action(explore);
  examples(databaseOptions(command), 'explore', 'explore --anonymize --no-open --port 8123');
}

async function explore(
  { port = '0', open, includeAutomated = false }: { port?: string; open: boolean; includeAutomated?: boolean },
  command: Command,
): Promise<void> {
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) throw new UsageError('--port must be a number up to 65535.');
  const { systemClock } = await import('../../core/clock.js');
  const { startExplorer } = await import('../../service/explore/server.js');
  const { openBrowser } = await import('../browser.js');
  const { stopSignals } = await import('../signals.js');
  const { say, settingsOf, warn } = await import('../terminal.js');
  const settings = await settingsOf(command);
  // Ctrl+C is how it is meant to end.
  const { signal } = stopSignals(0);
  const explorer = await startExplorer(settings, { port: Number(port), includeAutomated }, systemClock);
  try {
    if (signal.aborted) return;
    const stopped = once(signal, 'abort');
    await say(explorer.address, ...(settings.quiet ? [] : ['Keep this address to yourself. Press Ctrl+C to stop.']));
    if (open) openBrowser(explorer.address, () => warn('No browser could be opened. Paste the address into one.'));
    await stopped;
  } finally {
    await explorer.close();
  }
}
