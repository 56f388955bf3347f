import { basename, dirname, join } from 'node:path';
import type { DayRange } from '../core/day.js';
import { FORMATS } from '../formats/formats.js';
import type { PlaceInSeries } from '../model/log-format.js';
import type { Input } from '../source/input.js';
import type { DayRules } from './day-rules.js';

const ROLLOVERS = FORMATS.flatMap(({ rollover }) => rollover ?? []);

/** Each folder has series of its own. */
function placeOf(path: string): PlaceInSeries | undefined {
  const [place] = ROLLOVERS.flatMap((rollover) => rollover.placeInSeries(basename(path)) ?? []);
  return place && { ...place, series: join(dirname(path), place.series) };
}

/** IIS keeps some logs open through days with no request, so the day of the last hit does not prove one finished. */
export class OpenLogs {
  /** For each series, the highest number of a log that IIS ends at a size. */
  private highest: Map<string, number> | undefined;

  constructor(
    private readonly inputs: Input[],
    private readonly rules: DayRules,
  ) {}

  mayBeWritten({ key }: Input, days: DayRange): boolean {
    const place = placeOf(key);
    if (!place)
      return ROLLOVERS.some((rollover) => !this.rules.isClosed(rollover.lastDayOfWriting(basename(key), days)));
    this.highest ??= highestNumbers(this.inputs);
    return place.number === this.highest.get(place.series);
  }
}

function highestNumbers(inputs: Input[]): Map<string, number> {
  const highest = new Map<string, number>();
  for (const { key } of inputs) {
    const place = placeOf(key);
    if (place && place.number > (highest.get(place.series) ?? -1)) highest.set(place.series, place.number);
  }
  return highest;
}
