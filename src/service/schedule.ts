// `schedule`: a run at each time of `--cron`, one after the other.
import { checkPaths } from '../load/check-paths.js';
import type { Settings } from '../settings/settings.js';
import { findFiles } from '../source/find.js';
import { LONGEST_PAUSE } from './backoff.js';
import { canOpen, openOnDisk } from './peek.js';
import { Service, type ServiceHost } from './service.js';
import { Timetable } from './timetable.js';

/** A timer does not follow the wall clock through a suspend or a correction, so the clock is read this often. */
const LOOK_EVERY_MS = 15_000;
const FIRST_RETRY_MS = 30_000;

export interface ScheduleHost extends ServiceHost {
  /** Takes the line that tells the next run's time. Without it, that goes to the log. */
  onNext?(line: string): void;
}

/** Returns when the host's signal fires. Throws only at the start, for settings or a database that can't be used. */
export async function schedule(settings: Settings, host: ScheduleHost): Promise<void> {
  const service = new Service('schedule', settings, host);
  const timetable = new Timetable(settings.cron, settings.timezone);
  timetable.after(host.clock.now());
  await service.start();
  await new Scheduler(service, timetable, host).keepTime();
}

class Scheduler {
  private next = 0;
  /** The last time that came. */
  private last = 0;
  /** A run's time has come, or the blackout cut it short. */
  private owed = false;
  private toldOfBlackout = false;
  /** Present while the last run's work is unfinished for a cause that may pass. A failed run has no `blocked`. */
  private retry: { at: number; pause: number; blocked: number | undefined } | undefined;

  constructor(
    private readonly service: Service,
    private readonly timetable: Timetable,
    private readonly host: ScheduleHost,
  ) {}

  async keepTime(): Promise<void> {
    const { service } = this;
    const { clock } = this.host;
    let before = clock.now();
    await this.plan();
    while (!service.stopped) {
      const now = clock.now();
      if (now < before) await this.wentBack(before - now);
      before = now;
      // However many times went by while the machine slept, they make one run.
      if (now >= this.next && !this.owed) [this.owed, this.last, this.retry] = [true, this.next, undefined];
      if (service.inBlackout) await this.waitOutBlackout();
      else if (this.owed || (await this.mayRetry())) await this.run();
      const wake = Math.min(this.owed ? Infinity : this.next, this.retry?.at ?? Infinity) - clock.now();
      await service.sleep(service.inBlackout && wake <= 0 ? LOOK_EVERY_MS : Math.min(wake, LOOK_EVERY_MS));
    }
  }

  /** A time that passes during a run is left out, and the one that came last does not come again. */
  private async plan(): Promise<void> {
    const next = this.timetable.after(this.host.clock.now());
    const planned = next === this.last ? this.timetable.after(next) : next;
    if (planned === this.next) return;
    this.next = planned;
    const line = `Next run: ${this.timetable.format(planned)}`;
    if (this.host.onNext) this.host.onNext(line);
    else await this.service.tell('OnInformation', line);
  }

  private async wentBack(milliseconds: number): Promise<void> {
    if (this.retry) this.retry.at -= milliseconds;
    await this.plan();
  }

  private async waitOutBlackout(): Promise<void> {
    if (!this.owed || this.toldOfBlackout) return;
    this.toldOfBlackout = true;
    await this.service.tell('OnInformation', 'A run waits for the end of the --blackout window.');
  }

  private async run(): Promise<void> {
    const { service } = this;
    const result = await service.run(service.settings);
    if (service.stopped) return;
    this.owed = result?.cutShort === true;
    this.toldOfBlackout = false;
    const failed = !result || result.status === 'failed';
    const blocked = failed ? undefined : await this.countBlocked();
    if (blocked === 0) this.retry = undefined;
    else this.retryLater(blocked, LONGEST_PAUSE.reading);
    if (!this.owed) await this.plan();
  }

  private retryLater(blocked: number | undefined, longestSeconds: number): void {
    const pause = this.retry ? Math.min(this.retry.pause * 2, longestSeconds * 1000) : FIRST_RETRY_MS;
    this.retry = { at: this.host.clock.now() + pause, pause, blocked };
  }

  /** Between the scheduled times, a run starts only when something that stopped the last one is back. */
  private async mayRetry(): Promise<boolean> {
    const { retry, service } = this;
    if (!retry || this.host.clock.now() < retry.at) return false;
    const hopeful = retry.blocked === undefined || (await this.countBlocked()) < retry.blocked;
    const reach = (): Promise<boolean> => service.reachDatabase(0).then(() => true);
    if (
      hopeful &&
      (await checkPaths(service.settings)
        .then(reach)
        .catch(() => false))
    )
      return true;
    this.retryLater(retry.blocked, LONGEST_PAUSE.probe);
    return false;
  }

  /** How many of the reported sources, folders and files can't be opened now. */
  private async countBlocked(): Promise<number> {
    const { service } = this;
    const { suppressor, settings, host } = service;
    let blocked = 0;
    if (suppressor.subjects('place').length > 0) {
      blocked += (await findFiles(settings.sources, undefined, host.signal)).problems.length;
    }
    for (const path of suppressor.subjects('file')) {
      if (service.inBlackout || service.stopped || !(await canOpen({ open: () => openOnDisk(path) }))) blocked++;
    }
    return blocked;
  }
}
