import { commandSpeller } from '../core/command-line.js';
import { type Reason, wordReason } from '../model/reasons.js';
import { UnreadableError } from './log-file.js';

export type ArchiveReason = Reason & { code: `archive-${string}` };

/** An archive, or a member of one, gives no log. Unlike a locked file, it will give none until it changes. */
export class ArchiveError extends UnreadableError {
  constructor(
    readonly reason: ArchiveReason,
    path: string,
  ) {
    super(reason.code);
    this.message = wordReason(reason, path, commandSpeller());
  }
}
