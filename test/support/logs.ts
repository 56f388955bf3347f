import { join } from 'node:path';
import { fileHeader, WSS3, writeRecord } from '../../src/formats/wss/writer.js';
import { put } from './folders.js';

export const WEB_APP = '0a1b2c3d-1111-4222-8333-444455556666';
export const DAY = '2008-04-29';

const twoDigits = (number) => String(Math.floor(number)).padStart(2, '0');
const timeOf = (second) =>
  `${twoDigits((second / 3600) % 24)}:${twoDigits((second / 60) % 60)}:${twoDigits(second % 60)}`;

export function hit(number, changes = {}) {
  return {
    id: '654abb53-454a-4216-8252-36c791b9246d',
    time: timeOf(number),
    webapp: 'http://intranet.example.com/sites/team',
    sitecollection: number % 3 === 0 ? '' : 'projects',
    url: `docs/file ${number}.doc`,
    user: `example\\user${number % 17}`,
    referral: '',
    command: number % 5 === 0 ? `search ${number}` : '',
    useragent: 'Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 5.1)',
    querystring: number % 2 === 0 ? `id=${number}` : '',
    webid: '6e38f1d3-2460-422f-8263-dad87c38afe8',
    status: 200,
    bytes: 1000 + number,
    flags: 0,
    ...changes,
  };
}

/** Hits that each name another document. */
export function hits(count, first = 0) {
  return Array.from({ length: count }, (_, index) => hit(first + index));
}

/** The same, with four hits in each second, for a count that would otherwise run over midnight. */
export function busyDay(count) {
  return Array.from({ length: count }, (_, index) => hit(index, { time: timeOf(index >> 2) }));
}

/** The health checks with which every front end's day opens. */
export function probes(count) {
  return Array.from({ length: count }, (_, index) => hit(index * 30, { url: 'probe.aspx' }));
}

/** A log's bytes, and where each record starts (with its header), has its site GUID and ends. */
export function buildLog(values, shape = WSS3) {
  const pieces = [fileHeader(shape), ...values.map((value) => writeRecord(value, shape))];
  let end = pieces[0].length;
  const records = pieces.slice(1).map((piece) => {
    const start = end;
    end += piece.length;
    return { start, offset: start + shape.headerBytes, end };
  });
  return { bytes: Buffer.concat(pieces), records };
}

export function logBytes(values, shape = WSS3) {
  return buildLog(values, shape).bytes;
}

/** Writes `<root>/<web application>/<day>/<name>`. `content` is hits or bytes. */
export function putLog(root, content, { day = DAY, name = '00.log', webApp = WEB_APP } = {}) {
  return put(join(root, webApp, day, name), Array.isArray(content) ? logBytes(content) : content);
}

/** A copy in which these records are beyond reading. */
export function damaged({ bytes, records }, ...indexes) {
  const copy = Buffer.from(bytes);
  for (const index of indexes) copy.fill(0xee, records[index].offset - 10, records[index].offset + 20);
  return copy;
}

/** A copy in which the user of these records starts with a windows-1252 `é`. */
export function notUtf8({ bytes, records }, ...indexes) {
  const copy = Buffer.from(bytes);
  for (const index of indexes) copy[copy.indexOf('example\\', records[index].offset)] = 0xe9;
  return copy;
}

/** A copy as SharePoint's processing leaves it. */
export function processed({ bytes, records }) {
  const copy = Buffer.from(bytes);
  for (const { start, offset } of records) {
    copy[copy.indexOf(0, offset + 46)] = 0x26;
    copy[start] = 0x7f;
  }
  return copy;
}
