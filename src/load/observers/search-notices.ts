// What a person should know about the search, apart from the files that it found.
import { counted } from '../../core/text.js';
import type { Step } from '../../runs/logging/step.js';
import { type RepeatSuppressor, report, reportEndings, type Warning } from '../../runs/repeats.js';
import type { Settings } from '../../settings/settings.js';
import type { Scan } from '../../source/find.js';
import type { LoadPlan } from '../plan.js';

export function reportSearch({ problems, others }: Scan, step: Step, suppressor: RepeatSuppressor | undefined): void {
  for (const { path, message } of problems) {
    report(suppressor, step, 'OnError', { kind: 'place', subject: path, message }, { context: { path } });
  }
  reportEndings(suppressor, step, 'place');
  const packed = (others.get('.zip') ?? 0) + (others.get('.gz') ?? 0);
  if (packed === 0) return;
  const message = `Found ${counted(packed, '.zip or .gz file')}, which are not opened. Unpack any logs in them.`;
  report(suppressor, step, 'OnWarning', { kind: 'notice', subject: 'packed', message });
}

/** Says so when `--date` lost to a folder, and when no file was a usage log. Call it once the files are read. */
export function reportUnusedInput(
  { scan, files }: LoadPlan,
  foreignFiles: number,
  { date }: Settings,
  step: Step,
  suppressor: RepeatSuppressor | undefined,
): void {
  const overruled = files.filter(({ place }) => date && place.day && place.day !== date);
  if (overruled.length > 0) {
    const [{ input, place }] = overruled;
    const count = counted(overruled.length, 'file');
    const message = `--date is not used for ${count} in dated folders, such as ${input.key} (${place.day}).`;
    report(suppressor, step, 'OnWarning', { kind: 'notice', subject: 'date', message });
  }
  if (foreignFiles === files.length) report(suppressor, step, 'OnWarning', noUsageLog(scan));
  reportEndings(suppressor, step, 'notice');
}

/** For a search whose `.log` files, if any, are all of another kind. */
export function noUsageLog({ inputs, others, reached }: Scan): Warning {
  const kinds = [...others].sort((a, b) => b[1] - a[1]).slice(0, 5);
  const instead = kinds.map(([extension, count]) => counted(count, `${extension || 'other'} file`));
  if (inputs.length > 0) {
    instead.unshift(`${counted(inputs.length, '.log file')} of another kind, such as diagnostic logs`);
  }
  const where = [...reached.keys()].map((source) => source.path).join(', ');
  const message = `No usage log was found in ${where}. There: ${instead.join(', ') || 'no files at all'}.`;
  return { kind: 'notice', subject: 'no usage log', message };
}
