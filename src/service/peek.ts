import { basename } from 'node:path';
import { identify, isDestroyed } from '../formats/formats.js';
import type { FilePlan } from '../load/plan.js';
import { type Input, withOpen } from '../source/input.js';

export function canOpen(input: Pick<Input, 'open'>): Promise<boolean> {
  return withOpen(input, identify).then(
    () => true,
    () => false,
  );
}

/** Why a load would skip the file, judged from a small part of it. Nothing when it has work for a load, or may have. */
export function whySkipped({ input, dayClosed }: FilePlan): Promise<'not-a-log' | 'not-written' | undefined> {
  return withOpen(input, async (file) => {
    const identity = await identify(file);
    if (dayClosed && (await isDestroyed(basename(input.key), identity, file))) return undefined;
    return identity.kind === 'other' ? 'not-a-log' : identity.kind === 'not-written' ? identity.kind : undefined;
  }).catch(() => undefined);
}
