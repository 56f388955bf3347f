// Which of the files that a load would read are worth a run of `watch` now. A diagnostic log that grows all day, or a
// file that stays locked, would otherwise start a run at every pass.
import { type FilePlan, isDue } from '../load/plan.js';
import { isRefused } from '../model/file.js';
import type { Settings } from '../settings/settings.js';
import { Backoff, LONGEST_PAUSE } from './backoff.js';
import { canOpen, whySkipped } from './peek.js';

/** What earlier passes found of a file that is still due. */
interface Memo {
  stamp: string;
  size: number;
  action: FilePlan['action'];
  dayClosed: boolean;
  backoff: Backoff;
  /** Why it was found not worth a run, at that stamp. */
  skipped?: 'not-a-log' | 'not-written';
}

export interface Choice {
  /** The plan for a run: each file, with those that must wait put off. */
  files: FilePlan[];
  /** The files that call for that run. */
  news: FilePlan[];
}

export class Triage {
  private pass = 0;
  private memos = new Map<string, Memo>();
  /** For each file that is to be retired, since when it has had its stamp. */
  private sightings = new Map<string, { stamp: string; since: number }>();
  private taken: Memo[] = [];

  constructor(private readonly settings: Settings) {}

  /** It opens only the files that may be no usage log, or could not be read before. */
  async choose(plans: FilePlan[], now: number, mustStop: () => boolean): Promise<Choice> {
    const [memos, sightings] = [this.memos, this.sightings];
    this.pass++;
    this.memos = new Map();
    this.sightings = new Map();
    this.taken = [];
    const choice: Choice = { files: [], news: [] };
    for (const planned of plans) {
      const { key, size, container } = planned.input;
      const plan = planned.retire && isDue(planned) ? this.settled(planned, sightings.get(key), now) : planned;
      const earlier = memos.get(key);
      if (!isDue(plan)) {
        if (earlier && plan.action === 'failed') this.memos.set(key, earlier);
        choice.files.push(plan);
        continue;
      }
      if (mustStop()) return { files: plans, news: [] };
      const memo = this.recall(plan, earlier);
      this.memos.set(key, memo);
      if (!memo.backoff.allows(this.pass) || !(await this.isPromising(plan, memo, choice.news.length > 0))) {
        choice.files.push(putOff(plan, memo));
        continue;
      }
      this.taken.push(Object.assign(memo, { stamp: container.stamp, size, action: plan.action }));
      choice.files.push(plan);
      // A set-aside file that is due only because its day has news goes along with that news, and is none itself.
      if (plan.reason === undefined) choice.news.push(plan);
    }
    return choice;
  }

  /** Call it when the run has been through its files. Those that it left due wait longer each time. */
  ran(): void {
    for (const { backoff } of this.taken) backoff.tried(this.pass);
  }

  /** `--settle` is counted across passes, so that no run sleeps with the database in hand. */
  private settled(plan: FilePlan, earlier: { stamp: string; since: number } | undefined, now: number): FilePlan {
    const { key, container } = plan.input;
    const since = earlier?.stamp === container.stamp && earlier.since <= now ? earlier.since : now;
    this.sightings.set(key, { stamp: container.stamp, since });
    if (now - since >= this.settings.settle * 1000) return { ...plan, seenAt: since };
    const action = plan.action === 'recheck' ? 'unchanged' : plan.action;
    return { ...plan, action, retire: false, kept: { code: 'settling' }, putOff: true };
  }

  /** A change makes a file news again, unless the file is known to be of no use and has only grown. */
  private recall({ input, known, action, dayClosed }: FilePlan, earlier: Memo | undefined): Memo {
    if (earlier?.dayClosed === dayClosed) {
      const useless = earlier.skipped === 'not-a-log' || isRefused(known?.state);
      const same = useless
        ? input.size >= earlier.size
        : earlier.stamp === input.container.stamp && earlier.action === action;
      if (same) return earlier;
    }
    return { stamp: '', size: 0, action, dayClosed, backoff: this.backoff('reading') };
  }

  private async isPromising(plan: FilePlan, memo: Memo, runIsCertain: boolean): Promise<boolean> {
    const { input, known } = plan;
    const { stamp } = input.container;
    if (isRefused(known?.state)) return known?.stamp !== '' || (await canOpen(input));
    // A look at a packed log costs as much as its load, and only a run can note that it needs no second one.
    if (input.container.packed) return true;
    if (memo.skipped && memo.stamp === stamp) return false;
    const needsLook = memo.skipped !== undefined || known?.state === 'skipped' || (!known && !runIsCertain);
    if (!needsLook) return true;

    const skipped = await whySkipped(plan);
    if (skipped === 'not-a-log' && memo.skipped !== skipped) memo.backoff = this.backoff('probe');
    memo.skipped = skipped;
    if (!skipped) return true;
    Object.assign(memo, { stamp, size: input.size }).backoff.tried(this.pass);
    return false;
  }

  private backoff(cost: keyof typeof LONGEST_PAUSE): Backoff {
    return new Backoff(Math.floor(LONGEST_PAUSE[cost] / this.settings.interval));
  }
}

/** A file that is not opened in this run is counted as what it last was. */
function putOff(plan: FilePlan, { skipped }: Memo): FilePlan {
  const { known } = plan;
  const waiting = { ...plan, putOff: true, retire: false };
  if (plan.action === 'recheck') return { ...waiting, action: 'unchanged', kept: known?.reason };
  if (known?.state === 'dismissed') return { ...waiting, action: 'skip', reason: known.reason };
  if (isRefused(known?.state)) return { ...waiting, action: 'failed', reason: known?.reason };
  return { ...waiting, action: 'skip', reason: { code: skipped ?? 'changed-while-read' } };
}
