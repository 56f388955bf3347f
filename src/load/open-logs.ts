import { basename, dirname } from 'node:path';
import type { DayRange } from '../core/day.js';
import { FORMATS } from '../formats/formats.js';
import type { Input } from '../source/input.js';
import type { DayRules } from './day-rules.js';

const ROLLOVERS = FORMATS.flatMap(({ rollover }) => rollover ?? []);

function numberInSeries(name: string): number | undefined {
  return ROLLOVERS.flatMap((rollover) => rollover.numberInSeries(name) ?? [])[0];
}

/** IIS keeps some logs open through days with no request, so the day of the last hit does not prove one finished. */
export class OpenLogs {
  /** For each folder, the highest number of a log that IIS ends at a size. */
  private highest: Map<string, number> | undefined;

  constructor(
    private readonly inputs: Input[],
    private readonly rules: DayRules,
  ) {}

  mayBeWritten({ key }: Input, days: DayRange): boolean {
    const number = numberInSeries(basename(key));
    if (number === undefined)
      return ROLLOVERS.some((rollover) => !this.rules.isClosed(rollover.lastDayOfWriting(basename(key), days)));
    this.highest ??= highestNumbers(this.inputs);
    return number === this.highest.get(dirname(key));
  }
}

function highestNumbers(inputs: Input[]): Map<string, number> {
  const highest = new Map<string, number>();
  for (const { key } of inputs) {
    const number = numberInSeries(basename(key)) ?? -1;
    if (number > (highest.get(dirname(key)) ?? -1)) highest.set(dirname(key), number);
  }
  return highest;
}
