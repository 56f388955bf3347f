// What to tell a person who names a file that is no supported log.
import { basename } from 'node:path';
import { withOpen } from './input.js';
import { openLogFile } from './log-file.js';

const HEADING_BYTES = 4096;

export const LATER_YEARS =
  "The farm's IIS logs cover those years: load their folder, usually inetpub\\logs\\LogFiles, with --iis.";

/** What the file is, if it is the usage data of SharePoint 2010 or later. `path` must be a plain file. */
export async function describeLaterUsage(path: string): Promise<string | undefined> {
  const what = /\.usage$/i.test(path)
    ? 'a .usage file'
    : (await isRequestUsage(path)) && "an export of the logging database's RequestUsage view";
  return what ? `${path} is ${what}, from SharePoint 2010 or later, and can't be loaded. ${LATER_YEARS}` : undefined;
}

async function isRequestUsage(path: string): Promise<boolean> {
  if (/request[-_ ]?usage/i.test(basename(path))) return true;
  const head = await withOpen({ open: () => openLogFile(path) }, (file) => file.read(0, HEADING_BYTES)).catch(() => '');
  // Without its zeros, a heading in UTF-16 reads like any other.
  const text = head.toString('latin1').replaceAll('\0', '');
  return /\bLogTime\b/i.test(text) && /\b(UserLogin|DocumentPath)\b/i.test(text);
}
