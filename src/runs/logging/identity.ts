import { createHash } from 'node:crypto';
import { hostname, userInfo } from 'node:os';
import { STEPS, type StepName } from '../../model/events.js';

export const NO_GUID = '00000000-0000-0000-0000-000000000000';

/** Who and what a run's entries come from. */
export interface Identity {
  /** `--name`. */
  name: string;
  /** The `SourceID` of the step Package. */
  packageGuid: string;
  executionGuid: string;
  computer: string;
  operator: string;
}

export function identityOf(name: string, executionGuid: string): Identity {
  const hex = createHash('sha256').update(`moss-etl package ${name}`).digest('hex');
  const hashed = hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
  return { name, packageGuid: stepGuid(hashed, 'Package'), executionGuid, computer: hostname(), operator: operator() };
}

/** Only the last digit differs between steps, so that the catalog's views can work it out. */
export function stepGuid(packageGuid: string, step: StepName): string {
  return packageGuid.slice(0, -1) + STEPS[step].id;
}

function operator(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user id that has no name.
    return `uid ${process.getuid?.()}`;
  }
}
