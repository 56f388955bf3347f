// On a day with usage logs, the figures leave out a host's IIS requests. That loses those of a front end with no usage log.
import { frontEndNameOf, type MissingDay, withoutDismissed } from '../../ledger/missing-days.js';
import type { LogPlace } from '../../store/queries/coverage.js';
import { leftOutRequests } from '../../store/queries/iis.js';
import type { GapContext } from './gap.js';

export interface LeftOutDay extends MissingDay {
  /** The front end's IIS requests that are not counted. */
  hits: number;
}

type Place = Pick<LogPlace, 'server' | 'folder'>;
const keyOf = (place: Place): string => frontEndNameOf(place).toLowerCase();

/** The days before today on which a front end has IIS requests, and only other front ends have usage logs. */
export async function findLeftOutDays({ db, today }: GapContext, places: LogPlace[]): Promise<LeftOutDay[]> {
  const usageLogs = places.filter(({ format }) => format === 'wss');
  if (usageLogs.length === 0 || usageLogs.length === places.length) return [];
  const usageByDay = groupBy(usageLogs, ({ day }) => day);
  const folders = new Map(places.filter(({ is_first }) => is_first).map(({ file_id, folder }) => [file_id, folder]));
  const requests = (await db.rows(leftOutRequests))
    .filter(({ day }) => day < today)
    .map((row) => ({ ...row, folder: folders.get(row.file_id) ?? '' }));

  const leftOut: LeftOutDay[] = [];
  for (const served of groupBy(requests, ({ day, web_application }) => day + web_application).values()) {
    const [{ day, web_application }] = served;
    const ofDay = usageByDay.get(day);
    if (!ofDay) continue;
    const own = ofDay.filter((log) => log.web_application === web_application);
    for (const rows of withoutUsageLog(served, own.length > 0 ? own : ofDay)) {
      const hits = rows.reduce((sum, row) => sum + row.hits, 0);
      leftOut.push({
        day,
        frontEnd: frontEndNameOf(rows[0]),
        webApplication: own.length > 0 ? web_application : null,
        hits,
      });
    }
  }
  return withoutDismissed(db, leftOut);
}

/**
 * The rows of each front end that has none of these usage logs. With no server name, a front end's two kinds of log may
 * lie in unrelated folders. So none is lacking while there are enough usage-log folders that could be theirs.
 */
function withoutUsageLog<Row extends Place>(served: Row[], usage: LogPlace[]): Row[][] {
  const frontEnds = groupBy(served, keyOf);
  const lacking = [...frontEnds].filter(([key]) => !usage.some((log) => keyOf(log) === key)).map(([, rows]) => rows);
  const areNamed = lacking.every(([{ server }]) => server !== null);
  const spare = usage.filter((log) => log.is_first && !frontEnds.has(keyOf(log)) && !(areNamed && log.server !== null));
  return lacking.length > new Set(spare.map(keyOf)).size ? lacking : [];
}

function groupBy<Row>(rows: Row[], keyOfRow: (row: Row) => string): Map<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const group = groups.get(keyOfRow(row)) ?? [];
    group.push(row);
    groups.set(keyOfRow(row), group);
  }
  return groups;
}
