import { counted } from '../../core/text.js';
import { hasIisRows, mayHaveUnplacedHosts, unplacedHosts } from '../../store/queries/iis.js';
import type { Gap, GapContext } from './gap.js';

/** One gap for each host of the IIS logs whose requests can't be joined to the sites of the usage logs. */
export async function hostGaps({ db }: GapContext): Promise<Gap[]> {
  const [{ found }] = await db.rows(hasIisRows);
  if (!found || (db.dialect === 'duckdb' && !(await db.rows(mayHaveUnplacedHosts))[0].found)) return [];
  return (await db.rows(unplacedHosts)).map(({ host_key, is_unknown, first_day: from, last_day: to, hits }) => {
    const when = from === to ? `on ${from}` : `from ${from} to ${to}`;
    const requests = `${counted(hits, 'IIS request')} ${when}`;
    const what = is_unknown
      ? `No host is known for ${requests}. They are shown under ${host_key}, and left out on days with usage logs.`
      : `No usage log has the host ${host_key} of ${requests}. If it is another name of a site there, those days count twice.`;
    const message = `${what} Load those logs again with --iis and --host, naming the host that the sites have in the report.`;
    const publicMessage = `Some IIS requests ${when} can't be matched to a site, until they are loaded with --host.`;
    return { kind: 'host', message, publicMessage, attention: false, count: 1, days: { from, to } };
  });
}
