import { commandSpeller } from '../core/command-line.js';
import { type ArchiveReason, whyUnopened, wordReason } from '../model/reasons.js';
import { UnreadableError } from './log-file.js';

/** An archive, or a member of one, gives no log. Unlike a locked file, it will give none until it changes. */
export class ArchiveError extends UnreadableError {
  /** The cause alone, for a command that has no database in which the file could be dismissed. */
  readonly what: string;

  constructor(
    readonly reason: ArchiveReason,
    path: string,
  ) {
    super(reason.code);
    this.message = wordReason(reason, path, commandSpeller());
    this.what = whyUnopened(reason);
  }
}

export function damaged(path: string, text: string): ArchiveError {
  return new ArchiveError({ code: 'archive-damaged', text }, path);
}
