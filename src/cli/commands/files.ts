import type { Command } from 'commander';
import { databaseOptions, examples, formatOption, loggingOptions } from '../options.js';

export function filesCommand(program: Command): void {
  const files = program.command('files').description('list the known files, and why one is kept or set aside');
  databaseOptions(formatOption(files)).configureHelp({ showGlobalOptions: true }).action(list);
  examples(files, 'files', 'files --format csv');

  const command = files
    .command('dismiss')
    .description('accept a file that is set aside or failed; it is then skipped, and never retired')
    .argument('<path>', 'as "files" lists it')
    .requiredOption('--reason <text>', 'why, for the record')
    .action(dismiss);
  examples(loggingOptions(command), 'files dismiss logs/2008-04-29/00.log --reason "an edited copy"');
}

async function list(_flags: object, command: Command): Promise<void> {
  const { retryPolicyAtTerminal, printRows, settingsOf } = await import('../terminal.js');
  const { withDatabase } = await import('../../store/open.js');
  const { listFiles } = await import('../../maintain/files.js');
  const settings = await settingsOf(command);
  await withDatabase(settings.db, 'read', retryPolicyAtTerminal(settings), async (db) =>
    printRows(await listFiles(db), settings),
  );
}

async function dismiss(path: string, { reason }: { reason: string }, command: Command): Promise<void> {
  const { say, settingsOf } = await import('../terminal.js');
  const { processHost } = await import('../../core/host.js');
  const { dismissFile } = await import('../../maintain/files.js');
  await say(await dismissFile(await settingsOf(command), processHost(), path, reason));
}
