import type { Command } from 'commander';
import { databaseOptions, examples, loggingOptions } from '../options.js';

interface Flags {
  print?: boolean;
  keepWidths?: boolean;
  yes?: boolean;
}

export function migrateCommand(program: Command): void {
  const command = program
    .command('migrate')
    .description("create or upgrade the schema, or take over the SSIS package's table")
    .option('--print', 'write the SQL for a DBA instead')
    .option('--keep-widths', "leave the text columns of the SSIS package's table as they are")
    .option('--yes', 'take that table over without asking')
    .action(migrate);
  examples(
    loggingOptions(databaseOptions(command)),
    'migrate --db usage.duckdb',
    'migrate --print',
    'migrate --db "Server=sql01;Database=Usage;Integrated Security=true" --keep-widths',
  );
}

async function migrate(flags: Flags, command: Command): Promise<void> {
  const { confirm, say, settingsOf, write } = await import('../terminal.js');
  const { processHost } = await import('../../core/host.js');
  const { migrationScript, runMigration } = await import('../../maintain/migrate.js');
  const settings = await settingsOf(command);
  if (flags.print) await write(await migrationScript(settings, processHost(), flags));
  else await say(await runMigration(settings, processHost(), (plan) => confirm(plan, flags.yes), flags));
}
