import type { Command } from 'commander';
import { databaseOptions, examples, formatOption, readingOptions } from '../options.js';

export function verifyCommand(program: Command): void {
  const command = program
    .command('verify')
    .description('prove the table against the ledger, and against the files where paths are given')
    .argument('[path...]', 'files or folders to compare field by field, such as the archive')
    .option('--server <name>', 'the front end that the paths come from')
    .action(run);
  examples(databaseOptions(formatOption(readingOptions(command))), 'verify', 'verify archive', 'verify --format json');
}

async function run(paths: string[], _flags: object, command: Command): Promise<void> {
  const { retryPolicyAtTerminal, printRows, say, settingsOf } = await import('../terminal.js');
  const { processHost } = await import('../../core/host.js');
  const { withDatabase } = await import('../../store/open.js');
  const { resultOf } = await import('../../output/cells.js');
  const { describeVerification, verify } = await import('../../maintain/verify/verify.js');
  const { FINDING_COLUMNS } = await import('../../maintain/verify/findings.js');
  const settings = await settingsOf(command, paths);
  const result = await withDatabase(settings.db, 'read', retryPolicyAtTerminal(settings), (db) =>
    verify(db, settings, processHost(), paths.length > 0 ? settings.sources : []),
  );
  process.exitCode = result.ok ? 0 : 1;
  if (settings.format || settings.json) await printRows(resultOf(FINDING_COLUMNS, result.findings), settings);
  else await say(...describeVerification(result));
}
