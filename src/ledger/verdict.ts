import { type Log, sameServer } from './log.js';

/** Health probes repeat a few documents, so two front ends can share many records but not many documents. */
export const STRONG_DOCUMENTS = 10;

/** How a file compares with one log of its day. */
export interface Match {
  log: Log;
  /** How many of their records are the same, at the same offset. */
  equal: number;
  /** Some of their records overlap and are not the same. */
  clash: boolean;
  /** The equal records name at least `STRONG_DOCUMENTS` different documents. */
  strong: boolean;
}

export type Verdict =
  /** The file is a state of these logs, the best match first; of none when it is a new log. */
  | { kind: 'load'; matches: Match[] }
  /** It is that log with changed values, or that log under another server's name. */
  | { kind: 'altered' | 'renamed'; log: Log };

/** A quiet day's file never matches strongly. The same records at the same path are no coincidence either. */
function isCertain({ strong, log }: Match, path: string): boolean {
  return strong || log.path === path;
}

/** The duplicate rules. `matches` are those with an equal record; `server` and `path` are the file's. */
export function judge(matches: Match[], server: string | undefined, path: string): Verdict {
  const hasName = (match: Match): boolean => server !== undefined && sameServer(match.log.server, server);
  const hasOtherName = (match: Match): boolean => server !== undefined && match.log.server !== null && !hasName(match);
  const ranked = matches.toSorted((a, b) => b.equal - a.equal || Number(hasName(b)) - Number(hasName(a)));
  const own = ranked.filter((match) => !match.clash && !hasOtherName(match));

  // A scrap of a log can be a log of its own. It must not let in a file that a better match would set aside.
  const objection = ranked.find(
    (match) =>
      match.equal > (own[0]?.equal ?? 0) &&
      (match.clash
        ? match.strong && (server === undefined || hasName(match))
        : hasOtherName(match) && isCertain(match, path)),
  );
  if (objection) return { kind: objection.clash ? 'altered' : 'renamed', log: objection.log };
  return { kind: 'load', matches: own };
}

/** Which of a file's logs take its server name: any that it holds whole, and the best match when that is certain. */
export function logsToName(matches: Match[], path: string): Log[] {
  const [best] = matches.some(({ log }) => log.server !== null) ? [] : matches;
  return matches
    .filter((match) => match.equal === match.log.record_count || (match === best && isCertain(match, path)))
    .map(({ log }) => log)
    .filter((log) => log.server === null);
}
