import { describeError, EtlError, isBug, TransientError } from '../../core/errors.js';

/** Turns DuckDB's error into one that says what to do. Our own errors and bugs are returned as they are. */
export function explain(error: unknown, name: string): Error {
  if (error instanceof EtlError || isBug(error)) return error;
  const text = describeError(error);
  const options = { cause: error };
  if (/Could not set lock|being used by another process|already open in/i.test(text)) {
    const holder = /(?:held in|already open in)\s+(.*?\(PID \d+\))/s.exec(text)?.[1] ?? 'another program';
    const remedy = 'Close that, or give --wait more seconds.';
    return new TransientError(`The database ${name} is in use by ${holder}. ${remedy}`, options);
  }
  if (/No space left|not enough space|disk is full|quota|File too large|size limit is reached/i.test(text)) {
    return new EtlError(`The disk is full: the database ${name} can't grow. Free some space and run again.`, options);
  }
  if (/not a valid DuckDB database|Could not read enough bytes/i.test(text)) {
    return new EtlError(
      `${name} is not a DuckDB database, and was left as it is. Name another file with --db.`,
      options,
    );
  }
  if (/Trying to read a database file with version/i.test(text)) {
    return new EtlError(`The database ${name} was written by a newer DuckDB. Upgrade moss-etl.`, options);
  }
  if (/^IO Error.*Permission denied|^permission denied/i.test(text)) {
    return new EtlError(`The database ${name} can't be opened: permission denied on it or its folder.`, options);
  }
  const said = text.split('\n\n')[0].replaceAll('\n', ' ');
  if (/checkpoint(ing)? failed|failed to create checkpoint/i.test(said)) {
    return new EtlError(
      `The checkpoint of ${name} failed. What was committed is safe in ${name}.wal: keep that file beside the database, ` +
        `remove the cause and run again. The cause: ${said.replace(/.*Original error: /, '')}`,
      options,
    );
  }
  return new EtlError(`The database ${name} says: ${said}`, options);
}
