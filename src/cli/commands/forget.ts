import type { Command } from 'commander';
import { databaseOptions, examples, loggingOptions } from '../options.js';

export function forgetCommand(program: Command): void {
  const command = program
    .command('forget')
    .description("remove a log's rows and ledger entry, so that it can be loaded again")
    .argument('<file-id...>', 'as "files" lists it')
    .option('--dry-run', 'say what would be removed, and change nothing')
    .option('--yes', 'do not ask')
    .action(forget);
  examples(loggingOptions(databaseOptions(command)), 'forget 12 --dry-run', 'forget 12 13 --yes');
}

async function forget(given: string[], flags: { yes?: boolean }, command: Command): Promise<void> {
  const { confirm, retryPolicyAtTerminal, say, settingsOf } = await import('../terminal.js');
  const { processHost } = await import('../../core/host.js');
  const { withDatabase } = await import('../../store/open.js');
  const { parseId } = await import('../../maintain/errors/list.js');
  const { describeForget, forgetLogs } = await import('../../maintain/forget.js');
  const ids = [...new Set(given.map((text) => parseId(text, 'A file_id')))];
  const settings = await settingsOf(command);
  const [host, policy] = [processHost(), retryPolicyAtTerminal(settings)];
  const plan = await withDatabase(settings.db, 'read', policy, (db) => describeForget(db, host, ids));
  if (settings.dryRun) return say(...plan, 'This was a dry run: nothing was changed.');
  await confirm(plan, flags.yes);
  await say(await withDatabase(settings.db, 'write', policy, (db) => forgetLogs(db, settings, host, ids)));
}
