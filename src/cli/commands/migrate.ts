import type { Command } from 'commander';
import { databaseOptions, examples, loggingOptions } from '../options.js';

export function migrateCommand(program: Command): void {
  const command = program
    .command('migrate')
    .description('create or upgrade the schema')
    .option('--print', 'write the SQL for a DBA instead')
    .action(migrate);
  examples(loggingOptions(databaseOptions(command)), 'migrate --db usage.duckdb', 'migrate --print');
}

async function migrate(flags: { print?: boolean }, command: Command): Promise<void> {
  const { say, settingsOf, write } = await import('../terminal.js');
  const { processHost } = await import('../../core/host.js');
  const { migrationScript, runMigration } = await import('../../operations/migrate.js');
  const settings = await settingsOf(command);
  if (flags.print) await write(await migrationScript(settings, processHost()));
  else await say(await runMigration(settings, processHost()));
}
