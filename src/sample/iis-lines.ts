// The sample's requests as IIS logs them on the same front end.

import { type LineValues, writeHeader, writeLine } from '../formats/iis/writer.js';
import type { RecordValues } from '../formats/wss/hit.js';
import { WEB_APP_IDS } from './farm.js';
import type { PlannedLog } from './plan.js';
import { seededRandom } from './random.js';
import { dayTraffic } from './traffic.js';

const LINES_PER_WRITE = 1000;
/** How many of a signed-in person's requests first get the challenge of a Windows login. */
const CHALLENGED = 0.1;
const FIELDS = (
  'date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) cs(Referer) cs-host ' +
  'sc-status sc-substatus sc-win32-status sc-bytes time-taken'
).split(' ');

/** Below the front end's folder. */
export function iisPathOf({ webApp, day }: PlannedLog): string {
  const site = (WEB_APP_IDS as readonly string[]).indexOf(webApp.id) + 1;
  return `W3SVC${site}/u_ex${day.slice(2).replaceAll('-', '')}.log`;
}

export function* iisLogBytes(log: PlannedLog): Generator<Buffer, void> {
  const random = seededRandom(log.seed, log.webApp.id, log.day, log.server, 'iis');
  let lines = [writeHeader(`${log.day}T00:00:00`, FIELDS)];
  for (const hit of dayTraffic(log)) {
    if (lines.length >= LINES_PER_WRITE) {
      yield Buffer.from(lines.join(''));
      lines = [];
    }
    const line = { ...lineOf(hit, log), time_taken_ms: Math.floor(400 * random() ** 3) };
    if (hit.user !== '' && random() < CHALLENGED) {
      const challenge = { user: null, status: 401, substatus: 2, win32_status: 2_148_074_254, bytes_sent: 1872 };
      lines.push(writeLine({ ...line, ...challenge, time_taken_ms: 0 }, FIELDS));
    }
    lines.push(writeLine(line, FIELDS));
  }
  yield Buffer.from(lines.join(''));
}

function lineOf(hit: RecordValues, { day, server }: PlannedLog): LineValues {
  const [, , host, ...site] = hit.webapp.split('/');
  return {
    time: `${day}T${hit.time}`,
    server_ip: `192.0.2.${server + 1}`,
    method: 'GET',
    path: `/${[...site, hit.sitecollection, hit.url].filter((part) => part !== '').join('/')}`,
    query: hit.querystring,
    port: 80,
    user: hit.user,
    client_ip: `198.51.100.${Number(/\d+$/.exec(hit.user)?.[0] ?? 250)}`,
    user_agent: hit.useragent,
    referrer: hit.referral,
    host,
    status: hit.status,
    substatus: 0,
    win32_status: 0,
    bytes_sent: hit.bytes,
  };
}
