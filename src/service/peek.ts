import { basename } from 'node:path';
import { examine, identify } from '../formats/formats.js';
import type { FilePlan } from '../load/plan.js';
import { type Input, type OpenInput, withOpen } from '../source/input.js';
import { openLogFile } from '../source/log-file.js';
import { locate } from '../source/packed-path.js';
import { ArchiveError } from '../source/refusal.js';

/** The file at a path, or the zip that the path lies in. */
export async function openOnDisk(path: string): Promise<OpenInput> {
  return openLogFile((await locate(path)).onDisk);
}

export function canOpen(input: Pick<Input, 'open'>): Promise<boolean> {
  return withOpen(input, identify).then(
    () => true,
    // An archive that is refused was within reach, and a run should say why it is refused.
    (error) => error instanceof ArchiveError,
  );
}

/** Why a load would skip the file, judged from a small part of it. Nothing when it has work for a load, or may have. */
export function whySkipped({ input, dayClosed }: FilePlan): Promise<'not-a-log' | 'not-written' | undefined> {
  return withOpen(input, async (file) => {
    const { kind } = await examine(file, basename(input.key), input.source, dayClosed);
    return kind === 'other' || kind === 'not-asked-for' ? 'not-a-log' : kind === 'not-written' ? kind : undefined;
  }).catch(() => undefined);
}
