import type { Command } from 'commander';
import { databaseOptions, examples, formatOption } from '../options.js';

export function statusCommand(program: Command): void {
  const command = program
    .command('status')
    .description("the last run, each server's newest hit, and what waits for a person (exit status 3)")
    .argument('[path...]', 'the sources that --alert-after judges; by default those of --config, or else each server')
    .option('--alert-after <time>', 'exit 3 when one has brought nothing new for this long, such as 6h or 2d')
    .option('--json', 'the same as --format json')
    .action(status);
  examples(databaseOptions(formatOption(command)), 'status', 'status --alert-after 6h --format json');
}

async function status(paths: string[], _flags: object, command: Command): Promise<void> {
  const { retryPolicyAtTerminal, printRows, rowFormat, say, settingsOf } = await import('../terminal.js');
  const { processHost } = await import('../../core/host.js');
  const { withDatabase } = await import('../../store/open.js');
  const { readStatus, STATUS_COLUMNS, searchForStatus, statusLines } = await import('../../maintain/status.js');
  const { resultOf } = await import('../../output/cells.js');
  const settings = await settingsOf(command, paths);
  const format = rowFormat(settings);
  const found = await searchForStatus(settings);
  const findings = await withDatabase(settings.db, 'read', retryPolicyAtTerminal(settings), (db) =>
    readStatus(db, settings, processHost(), found),
  );
  if (findings.some(({ attention }) => attention)) process.exitCode = 3;
  if (format === 'table') await say(...statusLines(findings, settings.db.name));
  else await printRows(resultOf(STATUS_COLUMNS, findings), settings);
}
