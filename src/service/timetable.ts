import { Cron } from 'croner';
import { wallTime } from '../core/clock.js';
import { dayStart } from '../core/day.js';
import { describeError, UsageError } from '../core/errors.js';

const FORM = 'Give five fields in quotes, such as "30 4 * * *", or six with the seconds first.';

/** The times of a `--cron` expression in a zone. Times are milliseconds since 1970. */
export class Timetable {
  private readonly cron: Cron;

  constructor(
    private readonly expression: string | undefined,
    private readonly zone: string | undefined,
  ) {
    if (expression === undefined) throw new UsageError(`schedule needs --cron. ${FORM}`);
    // The library takes a text with a colon for a single date.
    if (!/^(@\w+|[^\s:]+(\s+[^\s:]+){4,5})$/.test(expression.trim())) {
      throw new UsageError(`--cron is not a cron expression. ${FORM}`);
    }
    try {
      this.cron = new Cron(expression.trim(), { timezone: zone, sloppyRanges: true });
    } catch (error) {
      throw new UsageError(`--cron is not understood: ${describeError(error).replace(/^CronPattern: |\.$/g, '')}.`);
    }
  }

  after(instant: number): number {
    const next = this.cron.nextRun(new Date(instant));
    if (!next)
      throw new UsageError(`--cron "${this.expression}" names a time that never comes. Check its day and month.`);
    return next.getTime();
  }

  /** As the zone's clocks show it: `2008-04-29T04:30:00+02:00`. */
  format(instant: number): string {
    const { day, minutes } = wallTime(instant, this.zone);
    const offset = dayStart(day) / 60_000 + minutes - Math.floor(instant / 60_000);
    const shown = new Date(instant + offset * 60_000).toISOString().slice(0, 19);
    return `${shown}${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16)}`;
  }
}
