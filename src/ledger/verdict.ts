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

/** The duplicate rules. `matches` are those with an equal record; `server` is the name that the file came with. */
export function judge(matches: Match[], server: string | undefined): Verdict {
  const hasName = (match: Match): boolean => server !== undefined && sameServer(match.log.server, server);
  const hasOtherName = (match: Match): boolean => server !== undefined && match.log.server !== null && !hasName(match);
  const ranked = matches.toSorted((a, b) => b.equal - a.equal || Number(hasName(b)) - Number(hasName(a)));
  const own = ranked.filter((match) => !match.clash && !hasOtherName(match));

  // A scrap of a log can be a log of its own. It must not let in a file that a better match would set aside.
  const objection = ranked.find(
    (match) =>
      match.strong &&
      match.equal > (own[0]?.equal ?? 0) &&
      (match.clash ? server === undefined || hasName(match) : hasOtherName(match)),
  );
  if (objection) return { kind: objection.clash ? 'altered' : 'renamed', log: objection.log };
  return { kind: 'load', matches: own };
}

/** Which of a file's logs take its server name: the best match, and any other that the file holds whole. */
export function logsToName(matches: Match[]): Log[] {
  const hasNamed = matches.some(({ log }) => log.server !== null);
  return matches
    .filter(({ log, equal }, rank) => log.server === null && ((rank === 0 && !hasNamed) || equal === log.record_count))
    .map(({ log }) => log);
}
