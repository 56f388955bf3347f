import { describeError, EtlError, isBug, TransientError } from '../../core/errors.js';
import { openingError } from '../../core/files.js';
import type { OpenMode } from '../database.js';

function inUse(name: string, error: unknown): TransientError {
  const holder = /(?:held in|already open in)\s+(.*?\(PID \d+\))/s.exec(describeError(error))?.[1] ?? 'another program';
  return new TransientError(`The database ${name} is in use by ${holder}. Close that, or give --wait more seconds.`, {
    cause: error,
  });
}

/**
 * As `explain`, for a failure to open the file. DuckDB passes on Windows' reason only as a sentence in the system's
 * language, so we try the file ourselves. If that works, whoever held it has just let go, or shares it as DuckDB can't.
 */
export async function explainOpening(error: unknown, path: string, mode: OpenMode): Promise<Error> {
  if (process.platform === 'win32' && /Cannot open file/.test(describeError(error))) {
    const code = await openingError(path, mode === 'read' ? 'r' : 'r+');
    if (code === undefined || code === 'EBUSY') return inUse(path, error);
  }
  return explain(error, path);
}

/** Turns DuckDB's error into one that says what to do. Our own errors and bugs are returned as they are. */
export function explain(error: unknown, name: string): Error {
  if (error instanceof EtlError || isBug(error)) return error;
  const text = describeError(error);
  const options = { cause: error };
  if (/Could not set lock|already open in/i.test(text)) return inUse(name, error);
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
