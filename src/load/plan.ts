// Decides from one `stat` and the ledger what each file needs. Nothing here opens a file.
import { dirname, sep } from 'node:path';
import { dayBefore } from '../core/age.js';
import { addDays, type Day } from '../core/day.js';
import { isWithin } from '../core/files.js';
import { VERSION } from '../core/package.js';
import type { KnownFile } from '../ledger/files.js';
import type { Settings } from '../settings/settings.js';
import type { FoundFile } from '../source/find.js';
import { type Place, placeOf } from '../source/place.js';
import type { TextLimits } from '../store/database.js';

/** A file may end in this many zeros and be retired. More suggests a copy that did not finish. */
export const MAX_TRAILING_ZEROS = 64 * 1024;

export const KEPT = {
  open: 'its day is still open',
  rejection: 'a rejection is open or was ignored',
  zeros: 'it ends in more than 64 KiB of zeros, as an unfinished copy does',
  doubt: "its damaged end is filled only by a weak match, which may be another front end's log",
  archive: 'it is in the archive',
  link: 'it is reached by a link',
  source: "its source is not one of the settings file's own",
  settling: 'it has not been unchanged for --settle seconds yet',
  changed: 'it changed during the run',
  rows: 'rows of its log are missing from UsageLog; run "moss-etl verify"',
  unreached: 'the run stopped first',
} as const;

export const SKIPPED = {
  other: 'not a usage log',
  unwritten: 'not written yet',
  changing: 'changed while being read',
  gone: 'gone before it was read',
  range: 'outside --from and --to',
  retain: 'older than --retain',
  dismissed: 'dismissed',
} as const;

/**
 * `read`: it is new or changed. `recheck`: it is unchanged, and is checked by content before it is retired.
 * `failed`: it is unchanged, and still set aside.
 */
export type Action = 'read' | 'recheck' | 'unchanged' | 'skip' | 'failed';

export interface FilePlan {
  file: FoundFile;
  place: Place;
  known: KnownFile | undefined;
  /** The settings that decide how it is read, as the ledger keeps them. */
  settings: string;
  dayClosed: boolean;
  action: Action;
  /** Why it is skipped or failed. */
  reason?: string;
  /** It is to be retired if its content allows. */
  retire: boolean;
  /** Why not, when its source's files are. */
  kept?: string;
  /** Since when it is known to be as it is now, if that is from before the run. */
  seenAt?: number;
  /** It is due, and `watch` tries it in a later run. */
  putOff?: boolean;
}

export interface Situation {
  settings: Settings;
  today: Day;
  /** The archive's real path. */
  archive: string | undefined;
  limits: TextLimits;
  known: Map<string, KnownFile>;
  /** For each log that has one, where its first open or ignored rejection starts. */
  holds: Map<number, number>;
}

/** In the order of loading: by day, the undated first, and then by path. */
export function planFiles(files: FoundFile[], situation: Situation): FilePlan[] {
  const planner = new Planner(situation);
  const plans = files.map((file) => planner.plan(file));
  // A file is set aside because of the other logs of its day, so news of that day may change the verdict.
  const stirred = new Set(plans.filter((plan) => plan.action === 'read').map((plan) => plan.place.day));
  for (const plan of plans) {
    if (plan.action === 'failed' && plan.place.day && stirred.has(plan.place.day)) plan.action = 'read';
  }
  const byDay = new Map<string, FilePlan[]>();
  for (const plan of plans) {
    const day = plan.place.day ?? '';
    if (!byDay.get(day)?.push(plan)) byDay.set(day, [plan]);
  }
  return [...byDay.keys()].sort().flatMap((day) => byDay.get(day) ?? []);
}

export function isDue({ action }: FilePlan): boolean {
  return action === 'read' || action === 'recheck';
}

/** A later version may understand a file that this one sets aside, so it gets one more try. */
export function settingsWhenFailed(plan: Pick<FilePlan, 'settings'>): string {
  return `${plan.settings} ${VERSION}`;
}

class Planner {
  private readonly places = new Map<string, Place>();
  private readonly lastClosed: Day;
  private readonly firstRetained: Day;
  private readonly reading: string;

  constructor(private readonly situation: Situation) {
    const { settings, today, limits } = situation;
    this.lastClosed = addDays(today, -settings.keepDays);
    this.firstRetained = settings.retain ? dayBefore(today, settings.retain) : '';
    const widths = Object.values(limits).map((limit) => limit.type);
    const { codec, onError, onTruncation, legacyDays = '-' } = settings;
    this.reading = [codec.name, onError, onTruncation, legacyDays, ...widths].join(' ');
  }

  plan(file: FoundFile): FilePlan {
    const place = this.placeOf(file);
    const plan: FilePlan = {
      file,
      place,
      known: this.situation.known.get(file.path),
      settings: `${place.day ?? '-'} ${file.source.server?.toLowerCase() ?? '-'} ${this.reading}`,
      dayClosed: place.day !== undefined && place.day <= this.lastClosed,
      action: 'read',
      retire: false,
    };
    if (this.situation.settings.retirement) {
      plan.kept = this.whyKept(plan);
      plan.retire = plan.kept === undefined;
    }
    plan.reason = this.whyNotAskedFor(place.day);
    if (plan.reason) plan.action = 'skip';
    else if (plan.known?.stamp === file.stamp) this.planUnchanged(plan, plan.known);
    return plan;
  }

  /** A farm has a folder for each web application and day, but few of either. So each of those is read once. */
  private placeOf({ path, foundIn }: FoundFile): Place {
    const folder = path.slice(0, path.lastIndexOf(sep));
    if (folder === foundIn) {
      const cut = folder.lastIndexOf(sep);
      const own = this.placeOfFolders(folder.slice(cut));
      if (own.dayLevel === 0) {
        return { ...own, webApplication: this.placeOfFolders(folder.slice(0, cut + 1)).webApplication };
      }
    }
    return this.placeOfFolders(dirname(path), foundIn);
  }

  private placeOfFolders(...folders: string[]): Place {
    const key = folders.join('\0');
    let place = this.places.get(key);
    if (!place) {
      place = placeOf(folders, this.situation.settings);
      this.places.set(key, place);
    }
    return place;
  }

  private whyNotAskedFor(day: Day | undefined): string | undefined {
    const { from, to } = this.situation.settings;
    if (day === undefined) return undefined;
    if ((from && day < from) || (to && day > to)) return SKIPPED.range;
    return day < this.firstRetained ? SKIPPED.retain : undefined;
  }

  private whyKept({ file, dayClosed }: FilePlan): string | undefined {
    const { archive } = this.situation;
    if (!file.source.retire) return KEPT.source;
    if (archive && isWithin(file.path, archive)) return KEPT.archive;
    if (file.linked) return KEPT.link;
    return dayClosed ? undefined : KEPT.open;
  }

  private planUnchanged(plan: FilePlan, known: KnownFile): void {
    if (known.provisional && plan.dayClosed) return;
    const failed = known.state === 'set aside' || known.state === 'failed' || known.state === 'dismissed';
    if (known.settings !== (failed ? settingsWhenFailed(plan) : plan.settings)) return;

    if (known.state === 'loaded') {
      const hold = known.file_id === null ? undefined : this.situation.holds.get(known.file_id);
      if (plan.retire && hold !== undefined && hold < known.size) plan.kept = KEPT.rejection;
      if (plan.retire && known.trailing_zeros > MAX_TRAILING_ZEROS) plan.kept = KEPT.zeros;
      if (plan.retire && known.reason === KEPT.doubt && this.situation.settings.retirement === 'delete')
        plan.kept = KEPT.doubt;
      plan.retire &&= plan.kept === undefined;
      plan.action = plan.retire ? 'recheck' : 'unchanged';
    } else if (failed || known.state === 'skipped') {
      plan.action = known.state === 'skipped' || known.state === 'dismissed' ? 'skip' : 'failed';
      plan.reason = known.state === 'dismissed' ? SKIPPED.dismissed : (known.reason ?? known.state);
    }
  }
}
