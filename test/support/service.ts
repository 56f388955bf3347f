import { onTestFinished } from 'vitest';
import { schedule } from '../../src/service/schedule.js';
import { watch } from '../../src/service/watch.js';
import { resolveSettings } from '../../src/settings/settings.js';
import { start } from './cli.js';

/**
 * A service in this process, on a clock that moves only when the test lets a sleep end. It is asleep whenever the test
 * has control. `runs` has each run's result and end time, and `log` the console's lines.
 */
export async function serve(name, options, instant = '2008-04-29T12:00:00Z', more = {}) {
  const stop = new AbortController();
  const [runs, log, next, slept] = [[], [], [], []];
  let [wake, asleep] = [undefined, undefined];
  const clock = {
    time: Date.parse(instant),
    now: () => clock.time,
    async sleep(milliseconds, signal) {
      if (signal?.aborted || milliseconds <= 0) return;
      slept.push(milliseconds);
      await new Promise((resolve) => {
        wake = resolve;
        asleep();
      });
      clock.time += milliseconds;
    },
  };
  const host = {
    clock,
    signal: stop.signal,
    stderr: { terminal: false, write: (line) => log.push(JSON.parse(line)) },
    onRun: (result) => runs.push({ ...result, at: new Date(clock.time).toISOString() }),
    onNext: (line) => next.push(line),
    ...more,
  };
  const settings = await resolveSettings({ settle: 0, wait: 0, timezone: 'UTC', ...options }, {});
  const nextSleep = () => new Promise((resolve) => (asleep = resolve));
  const first = nextSleep();
  const done = { watch, schedule }[name](settings, host);
  await Promise.race([first, done]);
  onTestFinished(() => {
    stop.abort();
    wake();
    return done;
  });

  const passes = async (count = 1) => {
    for (let pass = 0; pass < count; pass++) {
      const sleeping = nextSleep();
      wake();
      await Promise.race([sleeping, done]);
    }
  };
  const until = async (time) => {
    while (clock.time < Date.parse(time)) await passes();
  };
  const problems = () => log.filter(({ level }) => level !== 'info').map(({ msg }) => msg);
  const notices = () => log.filter(({ event }) => event === 'OnInformation').map(({ msg }) => msg);
  return { clock, runs, log, next, slept, passes, until, problems, notices };
}

/** The real executable, ended with the test. */
export function startService(args, options = {}) {
  const started = start(args, options);
  onTestFinished(async () => {
    started.child.kill('SIGKILL');
    await started.done;
  });
  return started;
}

/** Waits for something that another process does. Only the test's own time-out ends the wait. */
export async function eventually(condition, { child, output }) {
  while (!(await condition())) {
    if (child.exitCode !== null || child.signalCode !== null) throw new Error(`It ended: ${output.stderr}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}
