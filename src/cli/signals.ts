const EXIT_STATUSES = { SIGINT: 130, SIGTERM: 143 } as const;

/** Fires at the first SIGINT or SIGTERM, with the usual exit status as its reason. A second one ends the process. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const [name, status] of Object.entries(EXIT_STATUSES)) {
    process.on(name, () => {
      if (!controller.signal.aborted) return controller.abort(status);
      // Safe at any moment, like a kill. `process.exit` would wait for a statement that is still running.
      process.removeAllListeners(name);
      process.kill(process.pid, name);
    });
  }
  return controller.signal;
}
