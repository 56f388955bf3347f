import type { Command } from 'commander';
import { examples, loadOptions } from '../options.js';

export function validateCommand(program: Command): void {
  const command = program
    .command('validate')
    .description('check the settings, sources, archive, database and log providers, and load nothing')
    .action(validate);
  examples(loadOptions(command), 'validate logs --archive archive', 'validate --config farm.json');
}

async function validate(paths: string[], _flags: object, command: Command): Promise<void> {
  const { say, settingsOf } = await import('../terminal.js');
  const { processHost } = await import('../../core/host.js');
  const { runValidation } = await import('../../operations/validate.js');
  const settings = await settingsOf(command, paths);
  const checks = await runValidation(settings, processHost());
  process.exitCode = checks.every((check) => check.ok) ? 0 : 1;
  const lines = checks.map(({ ok, message }) => `${ok ? 'ok    ' : 'FAILED'}  ${message}`);
  await say(...(settings.json ? [JSON.stringify(checks)] : lines));
}
