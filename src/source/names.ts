// What a file's name says that it is.

/** `unsupported`: an archive that may hold logs, and that can't be opened. */
export type FileKind = 'log' | 'unsupported' | 'other';

/** With the numbered parts of a split archive, and `.bkf`, which the backup tool of Windows Server 2003 writes. */
const ARCHIVE = /\.(zip|gz|zipx|7z|rar|tar|tgz|tbz2?|txz|bz2|xz|zst|lzh|arj|cab|bkf|z\d\d|(zip|7z|rar)\.\d{3})$/i;

export function kindOf(name: string): FileKind {
  if (name.slice(-4).toLowerCase() === '.log') return 'log';
  return ARCHIVE.test(name) ? 'unsupported' : 'other';
}
