// Random logs, from a writer that shares no code with the product.
import fc from 'fast-check';

const FIELDS = ['webapp', 'sitecollection', 'url', 'user', 'querystring', 'referral', 'useragent', 'command'];
const LENGTH_AT = [0, 2, 4, 14, 16, 18, 20, 22];

const awkward = fc.constantFrom(
  '\ufeffmark',
  'a,b;"c"\t|',
  '\r\n',
  '&',
  '\\N',
  'twelve bytes',
  'thirteen byte',
  '12:00:00',
);
const text = fc
  .oneof(fc.constant(''), awkward, fc.string({ maxLength: 40 }), fc.string({ unit: 'binary', maxLength: 20 }))
  .map((value) => value.replaceAll('\0', ''));

export const anyHit = fc.record(
  {
    id: fc.uuid(),
    time: fc.nat(86_399).map((seconds) => new Date(seconds * 1000).toISOString().slice(11, 19)),
    ...Object.fromEntries(FIELDS.map((field) => [field, text])),
    webapp: text.map((rest) => `http://example.com/${rest}`),
    useragent: text.map((rest) => `agent ${rest}`),
    webid: fc.uuid(),
    status: fc.nat(0xffff),
    bytes: fc.integer({ min: 0, max: 0xffffffff }),
    flags: fc.nat(0xff),
  },
  { noNullPrototype: true },
);

export function anyLog(leastHits) {
  return fc.integer({ min: 28, max: 128 }).chain((headerBytes) =>
    fc.record({
      version: fc.constantFrom(2, 3),
      headerBytes: fc.constant(headerBytes),
      blockAt: fc.integer({ min: 4, max: headerBytes - 24 }),
      finalSeparator: fc.boolean(),
      align: fc.constantFrom(1, 4, 8, 16),
      noisy: fc.boolean(),
      processed: fc.boolean(),
      upperCase: fc.boolean(),
      noiseSeed: fc.integer({ min: 1, max: 2 ** 30 }),
      hits: fc.array(anyHit, { minLength: leastHits, maxLength: leastHits + 25 }),
    }),
  );
}

/** `lastByte` is the end of a record's last field, and `end` of its padding. */
export function writeLog(log) {
  let state = log.noiseSeed;
  const noise = (length) =>
    Buffer.from(
      Array.from({ length }, () => {
        state = (state * 48_271) % 2_147_483_647;
        return log.noisy ? state >> 8 : 0;
      }),
    );
  const guid = (value) => (log.upperCase ? value.toUpperCase() : value);
  const pieces = [Buffer.from(log.version === 3 ? 'Windows SharePoint Services HTTP log file'.padEnd(300) : '')];
  let end = pieces[0].length;
  const records = log.hits.map((hit) => {
    const values = log.version === 3 ? hit : { ...hit, webid: null, command: '' };
    const header = noise(log.headerBytes);
    FIELDS.slice(0, log.version === 3 ? 8 : 7).forEach((field, index) => {
      header.writeUInt16LE(Buffer.byteLength(hit[field]), log.blockAt + LENGTH_AT[index]);
    });
    header.writeUInt32LE(hit.bytes, log.blockAt + 8);
    header.writeUInt16LE(hit.status, log.blockAt + 12);
    header[log.blockAt - 4] = hit.flags;
    const rest = [
      ...FIELDS.slice(1, 7).map((field) => hit[field]),
      ...(log.version === 3 ? [guid(hit.webid), hit.command] : []),
    ];
    const body = Buffer.from(
      `${guid(hit.id)}\0${hit.time}\0${hit.webapp}${log.processed ? '&' : '\0'}${rest.join('\0')}`,
    );
    const separator = Buffer.alloc(log.finalSeparator ? 1 : 0);
    const length = header.length + body.length + separator.length;
    const padding = noise((log.align - (length % log.align)) % log.align);
    pieces.push(header, body, separator, padding);
    const start = end;
    end += length + padding.length;
    return { values, start, offset: start + header.length, lastByte: start + header.length + body.length, end };
  });
  return { bytes: Buffer.concat(pieces), records };
}
