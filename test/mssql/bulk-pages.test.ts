// The bytes of a bulk load, against those that tedious writes by itself. None of it needs a server.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { Connection, TYPES } from 'tedious';
import { describe, expect, it } from 'vitest';
import { sendBulkLoadsInPages } from '../../src/store/mssql/bulk-pages.js';
import { seeded } from '../support/seeded.js';

const text = (maxLength) => fc.string({ unit: 'binary', maxLength });
const COLUMNS = {
  short: [TYPES.NVarChar, { length: 400 }, text(200)],
  widest: [TYPES.NVarChar, { length: 4000 }, fc.constantFrom('', '\ud800', 'x'.repeat(4000))],
  long: [TYPES.NVarChar, { length: 65_535 }, fc.oneof(text(50), fc.constant('Łódź'.repeat(10_000)))],
  int: [TYPES.Int, {}, fc.integer()],
  bigint: [TYPES.BigInt, {}, fc.maxSafeInteger()],
  guid: [TYPES.UniqueIdentifier, {}, fc.mixedCase(fc.uuid())],
  time: [
    TYPES.DateTime2,
    { scale: 0 },
    fc.date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true }),
  ],
};
/** Types that are left to tedious. */
const OTHERS = { float: [TYPES.Float, {}], exactTime: [TYPES.DateTime2, { scale: 3 }] };

/** What would go to the server, and how many rows tedious was given. */
async function sent(names, rows, inPages) {
  const connection = new Connection({ server: 'localhost', options: { useUTC: true } });
  let given = [];
  connection.execBulkLoad = (_load, each) => {
    given = [...each];
  };
  if (inPages) sendBulkLoadsInPages(connection);
  const load = connection.newBulkLoad('things', () => undefined);
  for (const [index, name] of names.entries()) {
    const [type, sizes] = COLUMNS[name] ?? OTHERS[name];
    load.addColumn(`c${index}`, type, { ...sizes, nullable: true });
  }
  connection.execBulkLoad(load, rows);
  const bytes = await buffer(Readable.from(given).pipe(load.rowToPacketTransform));
  return { message: load.getBulkInsertSql() + bytes.toString('hex'), pieces: given.length };
}

describe('a bulk load in pages', () => {
  it('has the bytes that tedious would send', async () => {
    const tables = fc.array(fc.constantFrom(...Object.keys(COLUMNS)), { minLength: 1 }).chain((names) => {
      const row = fc.tuple(...names.map((name) => fc.option(COLUMNS[name][2])));
      return fc.tuple(fc.constant(names), fc.array(row));
    });
    const same = fc.asyncProperty(tables, async ([names, rows]) => {
      expect((await sent(names, rows, true)).message).toBe((await sent(names, rows, false)).message);
    });
    await fc.assert(same, seeded(40));
  });

  it('holds many rows in each page', async () => {
    const rows = Array.from({ length: 1000 }, (_, n) => [n, 'x'.repeat(n % 150)]);
    const { message } = await sent(['int', 'long'], rows, false);
    expect(await sent(['int', 'long'], rows, true)).toEqual({ message, pieces: 3 });
  });

  it.each(Object.keys(OTHERS))('leaves a table with a column of %s to tedious', async (name) => {
    const rows = [1, 2].map((n) => [n, null]);
    expect(await sent(['int', name], rows, true)).toEqual(await sent(['int', name], rows, false));
  });

  it.each([
    ['int', 2 ** 31, 'must be between'],
    ['int', Number.NaN, 'Invalid number'],
    ['guid', 'not a GUID', 'Invalid GUID'],
    ['short', 7, 'Invalid string'],
    ['time', new Date(Number.NaN), 'Invalid date'],
  ])('refuses for %s the value %s', async (name, value, message) => {
    await expect(sent([name], [[value]], true)).rejects.toThrow(message);
  });
});
