/** A short run never gets this far, and is spared the loading of `node:v8`. */
const AFTER_MS = 1000;

/**
 * By default V8 lets its heap grow to four times what is in use before it collects, which with tens of thousands of
 * files is 100 MB of garbage. This sets no limit: the heap still grows as far as it must.
 */
export function collectGarbageSooner(): void {
  const set = (): void => process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=50');
  setTimeout(set, AFTER_MS).unref();
}
