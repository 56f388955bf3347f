// Which of the files that a load would read are worth a run of `watch` now.
import type { KnownFile } from '../ledger/files.js';
import { type FilePlan, isDue, KEPT, SKIPPED } from '../load/plan.js';
import type { Settings } from '../settings/settings.js';
import { Backoff, LONGEST_PAUSE } from './backoff.js';
import { peek } from './peek.js';

/** What earlier passes found of a file that is still due. */
interface Memo {
  stamp: string;
  size: number;
  action: FilePlan['action'];
  backoff: Backoff;
  /** Why it was found not worth a run, at that stamp. */
  skipped?: typeof SKIPPED.other | typeof SKIPPED.unwritten;
}

function isTroubled(known: KnownFile | undefined): boolean {
  return known?.state === 'set aside' || known?.state === 'failed' || known?.state === 'dismissed';
}

export class Triage {
  private pass = 0;
  private memos = new Map<string, Memo>();
  /** For each file that is to be retired, since when it has had its stamp. */
  private sightings = new Map<string, { stamp: string; since: number }>();
  private readonly putOff = new Set<string>();
  private taken: Memo[] = [];
  private now = 0;

  constructor(private readonly settings: Settings) {}

  /** The files that call for a run. It opens only those that may be no usage log, or could not be read before. */
  async choose(plans: FilePlan[], now: number, mustStop: () => boolean): Promise<FilePlan[]> {
    const [memos, sightings] = [this.memos, this.sightings];
    this.pass++;
    this.now = now;
    this.memos = new Map();
    this.sightings = new Map();
    this.putOff.clear();
    this.taken = [];
    const chosen: FilePlan[] = [];
    for (const plan of plans) {
      const { path, stamp } = plan.file;
      if (plan.retire && isDue(plan)) {
        const sighting = sightings.get(path);
        this.sightings.set(path, sighting?.stamp === stamp && sighting.since <= now ? sighting : { stamp, since: now });
        this.awaitSettling(plan);
      }
      const earlier = memos.get(path);
      if (!isDue(plan)) {
        if (earlier && plan.action === 'failed') this.memos.set(path, earlier);
        continue;
      }
      if (mustStop()) return [];
      const memo = this.recall(plan, earlier);
      this.memos.set(path, memo);
      if (!memo.backoff.allows(this.pass) || !(await this.isPromising(plan, memo, chosen.length > 0))) {
        this.putOff.add(path);
        continue;
      }
      this.taken.push(Object.assign(memo, { stamp, size: plan.file.size, action: plan.action }));
      // One that is due only for news of its day goes along with that news.
      if (plan.reason === undefined) chosen.push(plan);
    }
    return chosen;
  }

  /** Applies this pass's choice to the plans that its run makes afresh. */
  amend(plans: FilePlan[]): void {
    for (const plan of plans) {
      if (plan.retire && isDue(plan)) this.awaitSettling(plan);
      if (!isDue(plan) || !this.putOff.has(plan.file.path)) continue;
      const { known } = plan;
      const skipped = this.memos.get(plan.file.path)?.skipped;
      plan.putOff = true;
      plan.retire = false;
      if (plan.action === 'recheck') {
        plan.action = 'unchanged';
        plan.kept = known?.reason ?? undefined;
      } else if (known && isTroubled(known) && known.state !== 'dismissed') {
        plan.action = 'failed';
        plan.reason = known.reason ?? known.state;
      } else {
        plan.action = 'skip';
        plan.reason = skipped ?? (known?.state === 'dismissed' ? SKIPPED.dismissed : SKIPPED.changing);
      }
    }
  }

  /** Call it when the run has been through its files. Those that it left due wait longer each time. */
  ran(): void {
    for (const { backoff } of this.taken) backoff.tried(this.pass);
  }

  /** Whether every file of this pass is known to be no usage log. */
  allForeign(plans: FilePlan[]): boolean {
    return plans.every((plan) => (this.memos.get(plan.file.path)?.skipped ?? plan.reason) === SKIPPED.other);
  }

  /** `--settle` is counted across passes, so that no run sleeps with the database in hand. */
  private awaitSettling(plan: FilePlan): void {
    const sighting = this.sightings.get(plan.file.path);
    const since = sighting?.stamp === plan.file.stamp ? sighting.since : this.now;
    if (this.now - since >= this.settings.settle * 1000) {
      plan.seenAt = since;
      return;
    }
    plan.retire = false;
    plan.kept = KEPT.settling;
    if (plan.action === 'recheck') plan.action = 'unchanged';
    plan.putOff = true;
  }

  /** Change is news, except in a file that is known to be of no use and has only grown. */
  private recall({ file, known, action }: FilePlan, earlier: Memo | undefined): Memo {
    if (earlier) {
      const useless = earlier.skipped === SKIPPED.other || isTroubled(known);
      if (useless ? file.size >= earlier.size : earlier.stamp === file.stamp && earlier.action === action)
        return earlier;
    }
    return { stamp: '', size: 0, action, backoff: this.backoff('reading') };
  }

  private async isPromising({ file, known }: FilePlan, memo: Memo, runIsCertain: boolean): Promise<boolean> {
    if (isTroubled(known)) return known?.stamp !== '' || (await peek(file.path)) !== undefined;
    if (memo.skipped && memo.stamp === file.stamp) return false;
    const doubtful = memo.skipped !== undefined || known?.state === 'skipped' || (!known && !runIsCertain);
    if (!doubtful) return true;

    const kind = await peek(file.path);
    if (kind === 'other' && memo.skipped !== SKIPPED.other) memo.backoff = this.backoff('probe');
    memo.skipped = kind === 'other' ? SKIPPED.other : kind === 'not-written' ? SKIPPED.unwritten : undefined;
    if (!memo.skipped) return true;
    Object.assign(memo, { stamp: file.stamp, size: file.size }).backoff.tried(this.pass);
    return false;
  }

  private backoff(cost: keyof typeof LONGEST_PAUSE): Backoff {
    return new Backoff(Math.floor(LONGEST_PAUSE[cost] / this.settings.interval));
  }
}
