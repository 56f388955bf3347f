// The header blocks of a file, and which field list its lines are read by.
import { type Day, dayAt } from '../../core/day.js';
import { FieldList } from './field-list.js';
import { secondsOfDate, secondsOfTime } from './scanner.js';

/** After a broken line, a line or header that is dated further from the last good line is a piece of another file. */
const MOST_SECONDS_APART = 31 * 86_400;

/** The directives that say nothing of the lines. They are matched closely, or one could hide the end of a broken line. */
const REMARK = /^#(Software: [a-z ]+(\d+\.\d+)?|Version: \d\.\d|(Remark|Start-Date|End-Date):[ -\xff]*) *$/i;

/** All that it takes to read a line. */
export interface LineShape {
  fields: FieldList;
  /** For lines with no date: the start of their day in seconds since 1970, or NaN when it is not known. */
  midnight: number;
}

/** A shape as the ledger keeps it with a rejection: its day or `-`, and its fields. */
export function storedShape({ fields, midnight }: LineShape): string {
  return [Number.isNaN(midnight) ? '-' : dayAt(midnight), ...fields.names].join(' ');
}

export function restoreShape(stored: string): LineShape {
  const [day, ...names] = stored.split(' ');
  return { fields: FieldList.parse(names.join(' ')) as FieldList, midnight: secondsOfDate(day) };
}

/** The time of a `#Date` line in seconds since 1970, or NaN. */
export function secondsOfDirective(line: string): number {
  const [, date, time] = /^#Date: (\S{10}) (\S{8}) *$/i.exec(line) ?? [];
  return date ? secondsOfDate(date) + secondsOfTime(Buffer.from(time, 'latin1'), 0) : Number.NaN;
}

export function dayOfDirective(line: string): Day | undefined {
  const seconds = secondsOfDirective(line);
  return Number.isNaN(seconds) ? undefined : dayAt(seconds);
}

export class Headers {
  /** The shape in force. There is none before the first `#Fields`. */
  shape: LineShape | undefined;
  /** A header next to damage may be another file's. So the other shape is kept, for lines that don't fit the first. */
  alternate: LineShape | undefined;
  /** The time of the last good line, or else of the first `#Date`. */
  lastTime = Number.NaN;
  /** Some line so far was broken. */
  hasDamage = false;
  private midnight = Number.NaN;
  /** Whose `#Date` the block in hand has. */
  private dated: 'own' | 'foreign' | undefined;

  isForeign(time: number): boolean {
    return this.hasDamage && Math.abs(time - this.lastTime) > MOST_SECONDS_APART;
  }

  /** Takes a line that starts with `#`. False when it is broken or another file's. `inDamage`: no good line has come since damage. */
  take(line: string, inDamage: boolean): boolean {
    if (/^#Fields:/i.test(line)) return this.takeFields(FieldList.parse(line.slice('#Fields:'.length)), inDamage);
    const time = secondsOfDirective(line);
    if (Number.isNaN(time)) return REMARK.test(line);
    this.dated = this.isForeign(time) ? 'foreign' : 'own';
    // Lines with no date can't be told from the other file's, until a header of this one dates them again.
    this.midnight = this.dated === 'own' ? time - (time % 86_400) : Number.NaN;
    if (Number.isNaN(this.lastTime)) this.lastTime = time;
    this.shape &&= this.shapeOf(this.shape.fields);
    this.alternate &&= this.shapeOf(this.alternate.fields);
    return this.dated === 'own';
  }

  /** Call it for a good line that only the alternate shape fits. */
  swap(): void {
    [this.shape, this.alternate] = [this.alternate, this.shape];
  }

  private takeFields(fields: FieldList | undefined, inDamage: boolean): boolean {
    const { dated, shape } = this;
    this.dated = undefined;
    if (!fields) return false;
    const next = this.shapeOf(fields);
    if (next === shape) return dated !== 'foreign';
    if (shape && inDamage && dated !== 'own') this.alternate = next;
    else [this.shape, this.alternate] = [next, inDamage ? shape : undefined];
    return dated !== 'foreign';
  }

  /** The shape in force stays the same object while it reads lines in the same way, since each new one starts a chunk. */
  private shapeOf(fields: FieldList): LineShape {
    const next = { fields, midnight: fields.hasDate ? Number.NaN : this.midnight };
    return this.shape && storedShape(this.shape) === storedShape(next) ? this.shape : next;
  }
}
