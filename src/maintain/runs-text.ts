// The text that `moss-etl runs ID` prints.
import { formatInstant } from '../core/clock.js';
import { counted, duration, grouped } from '../core/text.js';
import { STEP_NAMES, STEPS, type StepName } from '../model/events.js';
import type { RunDetails, StepTotal } from './runs.js';

function elapsed(milliseconds: number): string {
  return milliseconds < 1000 ? `${milliseconds} ms` : duration(milliseconds);
}

function depthOf(step: StepName): number {
  const { parent } = STEPS[step];
  return parent ? depthOf(parent) + 1 : 0;
}

function resultsOf({ step, passes, failed, completed, canceled }: StepTotal): string {
  const counts = {
    succeeded: passes - failed - completed - canceled,
    'completed with problems': completed,
    failed,
    canceled,
  };
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([result, count]) => (STEPS[step].parent === 'Files' ? `${counted(count, 'file')} ${result}` : result))
    .join(', ');
}

/** A step that has not ended has no figures, and is shown only if a step inside it has. */
function tree(steps: StepTotal[]): string[] {
  return STEP_NAMES.flatMap((name) => {
    const total = steps.find(({ step }) => step === name);
    const label = `${'  '.repeat(depthOf(name) + 1)}${name}`.padEnd(14);
    if (total) return `${label}${elapsed(total.duration_ms).padStart(12)}  ${resultsOf(total)}`;
    return steps.some(({ step }) => depthOf(step) > depthOf(name)) && name !== 'Find'
      ? `${label}${''.padStart(12)}  did not end`
      : [];
  });
}

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', title, ...lines] : [];
}

export function runLines(run: RunDetails): string[] {
  const { first_error: error, duration_ms: took } = run;
  const status = { running: 'is running', completed: 'completed with problems', canceled: 'was canceled' }[run.status];
  const rows = {
    read: run.rows_read,
    inserted: run.rows_inserted,
    bounced: run.rows_bounced,
    rejected: run.rows_rejected,
  };
  const counts = Object.entries(rows).map(([name, count]) => `${grouped(count ?? 0)} ${name}`);
  return [
    `Run ${run.execution_id} (${run.operation}) ${status ?? run.status}${took === null ? '' : ` after ${elapsed(took)}`}.`,
    ...(error ? [`Error:    ${error.message}`, `          in ${error.execution_path}`] : []),
    ...(run.outcome ? [`Outcome:  ${run.outcome}`] : []),
    `Started:  ${formatInstant(run.start_time)} by ${run.caller_name} on ${run.machine_name}, process ${run.process_id}`,
    `Package:  ${run.package_name}, version ${run.version}, execution ${run.execution_guid}`,
    ...(run.rows_read === null ? [] : [`Rows:     ${counts.join(', ')}`]),
    ...section('Steps', tree(run.steps)),
    ...section(
      'Longest passes, each up to its commit',
      run.slowest.map((pass) =>
        `  ${elapsed(pass.duration_ms).padStart(10)}  ${pass.execution_path}  ${pass.message ?? ''}`.trimEnd(),
      ),
    ),
    ...section('Messages', [
      ...run.messages.map(({ message_time, event_name, execution_path, message }) =>
        `  ${formatInstant(message_time).slice(11, 23)}  ${event_name}  ${execution_path}  ${message}`.trimEnd(),
      ),
      ...(run.more_messages ? ['  There are more. Add --all to see them.'] : []),
      ...(run.purged_time ? ['  They are older than --log-retention, and were removed.'] : []),
    ]),
  ];
}
