import type { Command } from 'commander';
import { databaseOptions, examples } from '../options.js';

export function statusCommand(program: Command): void {
  const command = program
    .command('status')
    .description("the last run, each server's newest hit, what is missing, and what waits for a person (exit status 3)")
    .argument('[path...]', 'the sources that --alert-after judges; by default those of --config, or else each server')
    .option('--alert-after <time>', 'exit 3 when one has brought nothing new for this long, such as 6h or 2d')
    .option('--format <format>', 'table, csv, json or prometheus (default: table)')
    .option('--json', 'the same as --format json')
    .action(run);
  examples(databaseOptions(command), 'status', 'status --alert-after 6h --format json', 'status --format prometheus');
}

async function run(paths: string[], flags: { format?: string }, command: Command): Promise<void> {
  const { retryPolicyAtTerminal, printRows, rowFormat, say, settingsOf, write } = await import('../terminal.js');
  const { processHost } = await import('../../core/host.js');
  const { readStatus } = await import('../../maintain/status/status.js');
  const { findingsOf, STATUS_COLUMNS, statusLines } = await import('../../maintain/status/findings.js');
  const { metricsOf } = await import('../../maintain/status/metrics.js');
  const { resultOf } = await import('../../output/cells.js');
  const { formatGauges } = await import('../../output/prometheus.js');
  // No other command has this format, so the settings don't know it.
  const asMetrics = flags.format?.trim().toLowerCase() === 'prometheus';
  if (asMetrics) command.setOptionValue('format', 'table');
  const settings = await settingsOf(command, paths);
  const format = rowFormat(settings);
  const host = processHost();
  const status = await readStatus(settings, host, retryPolicyAtTerminal(settings)).catch(async (error: unknown) => {
    if (asMetrics) await write(formatGauges(metricsOf(host.clock.now())));
    throw error;
  });
  const findings = findingsOf(status, settings.command);
  if (findings.some(({ attention }) => attention)) process.exitCode = 3;
  if (asMetrics) await write(formatGauges(metricsOf(status.now, status, findings)));
  else if (format === 'table') await say(...statusLines(status, findings, settings.db.name));
  else await printRows(resultOf(STATUS_COLUMNS, findings), settings);
}
