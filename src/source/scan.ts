import { isWithin } from '../core/files.js';
import type { Container, Input, Source } from './input.js';

export interface Problem {
  path: string;
  message: string;
  /** It may hold logs, and could not be searched. */
  unread?: boolean;
}

/** What a search of the sources found. */
export interface Scan {
  inputs: Input[];
  problems: Problem[];
  /** The real path of each source that was within reach. */
  reached: Map<Source, string>;
  /** The real paths that were left out because they are the archive. */
  leftOut: string[];
  /** How many other files there are of each extension. */
  others: Map<string, number>;
  /** The zips whose members are not among the inputs yet. */
  zips: FoundZip[];
  /** By the path of each zip that could be listed. */
  contents: Map<string, ZipContents>;
}

export interface FoundZip {
  container: Container;
  size: number;
  /** The sources that lead to it or into it, the innermost first, each with the path that it reaches. */
  ways: { source: Source; real: string; found: string; named: boolean }[];
}

export interface ZipContents {
  stamp: string;
  /** By each member's key. */
  sizes: Map<string, number>;
}

/** The source that a real path lies in, with that source's own real path. Of nested sources it is the innermost. */
export function sourceOf({ reached }: Scan, path: string): [Source, string] | undefined {
  return [...reached].filter(([, real]) => isWithin(path, real)).sort((a, b) => b[1].length - a[1].length)[0];
}

/** Whether the search could not tell what is at a source or a real path. */
export function isOutOfReach({ problems, reached }: Scan, path: string): boolean {
  if (problems.some((problem) => isWithin(path, problem.path))) return true;
  // The real path of a source that is missing is not known.
  const inReach = [...reached].some(([source, real]) => path === source.path || isWithin(path, real));
  return problems.length > 0 && !inReach;
}
