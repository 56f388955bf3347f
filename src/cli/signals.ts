/** On Windows, closing the console gives SIGHUP and Ctrl+Break gives SIGBREAK. Elsewhere SIGBREAK never comes. */
const EXIT_STATUSES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143, SIGBREAK: 149 } as const;

/** After a signal: how long the batch in hand may take, and when the process ends whatever it is doing. */
const GIVE_UP_MS = 3000;
const EXIT_MS = 4500;

/**
 * `signal` fires at the first of those signals, with the usual exit status as its reason, and `giveUp` a little later.
 * A second one ends the process at once. `status` replaces the usual exit status.
 */
export function stopSignals(status?: number): { signal: AbortSignal; giveUp: AbortSignal } {
  const [stop, giveUp] = [new AbortController(), new AbortController()];
  for (const [name, usual] of Object.entries(EXIT_STATUSES)) {
    // Safe at any moment, like a kill.
    const die = (): void => {
      process.removeAllListeners(name);
      // Windows can send neither SIGHUP nor SIGBREAK.
      process.kill(process.pid, process.platform === 'win32' ? 'SIGKILL' : name);
    };
    // `process.exit` waits for a file operation in progress, which on a dead share never returns.
    const exit = (): void =>
      process.getActiveResourcesInfo().some((resource) => /^(FSReq|CloseReq|GetAddrInfo)/.test(resource))
        ? die()
        : process.exit(status ?? usual);
    process.on(name, () => {
      if (stop.signal.aborted) return die();
      setTimeout(() => giveUp.abort(), GIVE_UP_MS).unref();
      setTimeout(exit, EXIT_MS).unref();
      stop.abort(usual);
    });
  }
  return { signal: stop.signal, giveUp: giveUp.signal };
}

export function stopSignal(): AbortSignal {
  return stopSignals().signal;
}
