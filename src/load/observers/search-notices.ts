// What a person should know about the search, apart from the files that it found.
import { counted } from '../../core/text.js';
import type { Step } from '../../runs/logging/step.js';
import { type RepeatSuppressor, report, reportEndings, type Warning } from '../../runs/repeats.js';
import type { Settings } from '../../settings/settings.js';
import type { Scan } from '../../source/find.js';
import { LATER_YEARS } from '../../source/foreign.js';
import type { Input } from '../../source/input.js';
import type { LoadPlan } from '../plan.js';

export function reportSearch({ problems }: Scan, step: Step, suppressor: RepeatSuppressor | undefined): void {
  for (const { path, message } of problems) {
    report(suppressor, step, 'OnError', { kind: 'place', subject: path, message }, { context: { path } });
  }
  reportEndings(suppressor, step, 'place');
}

/** Says so when `--date` lost to a folder, and when a named file or every file was no log. Call it after the reading. */
export function reportUnusedInput(
  { scan, files }: LoadPlan,
  foreignFiles: Input[],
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
  for (const { key: path } of foreignFiles.filter(({ named }) => named)) {
    const message = `${path} is no supported log, and holds none.`;
    report(suppressor, step, 'OnError', { kind: 'notice', subject: path, message }, { context: { path } });
  }
  if (foreignFiles.length === files.length) report(suppressor, step, 'OnWarning', noUsageLog(scan));
  reportEndings(suppressor, step, 'notice');
}

/** For a search whose `.log` files, if any, are all of another kind. */
export function noUsageLog({ inputs, others, reached }: Scan): Warning {
  const kinds = [...others].sort((a, b) => b[1] - a[1]).slice(0, 5);
  const instead = kinds.map(([extension, count]) => counted(count, `${extension || 'other'} file`));
  const zips = inputs.filter(({ folders }) => folders.length === 0).length;
  if (zips > 0) instead.unshift(`${counted(zips, '.zip file')} with no log inside`);
  if (inputs.length > zips) {
    instead.unshift(`${counted(inputs.length - zips, '.log file')} of another kind, such as diagnostic logs`);
  }
  const where = [...reached.keys()].map((source) => source.path).join(', ');
  const message = `No usage log was found in ${where}. There: ${instead.join(', ') || 'no files at all'}.`;
  const later = others.has('.usage') ? ` The .usage files are from SharePoint 2010 or later. ${LATER_YEARS}` : '';
  return { kind: 'notice', subject: 'no usage log', message: message + later };
}
