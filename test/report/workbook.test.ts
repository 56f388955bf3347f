import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TextWriter, Uint8ArrayReader, ZipReader } from '@zip.js/zip.js';
import fc from 'fast-check';
import readWorkbook from 'read-excel-file/node';
import { SaxesParser } from 'saxes';
import { expect, test } from 'vitest';
import { SheetXml } from '../../src/output/sheet.js';
import { writeWorkbook } from '../../src/output/workbook.js';
import { ExactNumber } from '../../src/store/database.js';
import { cli } from '../support/cli.js';
import { tempFolder } from '../support/folders.js';
import { seeded } from '../support/seeded.js';
import { describeStores } from '../support/stores.js';
import { loadHits } from './support.js';

async function written(result, rowsPerSheet) {
  const path = join(tempFolder(), 'a.xlsx');
  await writeWorkbook(path, [{ name: 'Rows', read: () => result }], rowsPerSheet);
  return path;
}

test('numbers and dates are real ones, text stays text, and the header is frozen', async () => {
  const row = [
    1.5,
    '2008-04-30',
    '2008-04-30T13:14:15',
    '2008-04-30',
    '=1+1',
    '007',
    new ExactNumber('9007199254740993'),
    true,
  ];
  const isTime = [false, true, true];
  const path = await written({ columns: [...'abcdefgh'], isTime, pages: [[row]] });
  const [{ data }] = await readWorkbook(path);
  expect(data[1].with(2, Math.round(data[1][2] / 1000))).toEqual([
    ...[1.5, new Date('2008-04-30'), Date.parse('2008-04-30T13:14:15Z') / 1000],
    ...['2008-04-30', '=1+1', '007', '9007199254740993', true],
  ]);
  const [sheet] = await new ZipReader(new Uint8ArrayReader(new Uint8Array(readFileSync(path)))).getEntries();
  const xml = await sheet.getData(new TextWriter());
  expect([xml.includes('state="frozen"'), xml.includes('<f>')]).toEqual([true, false]);
});

test.each([
  [0, [0]],
  [3, [3]],
  [7, [3, 3, 1]],
])('%i rows fill sheets of three with %j, each under the header', async (count, sizes) => {
  const rows = Array.from({ length: count }, (_, index) => [index]);
  const sheets = await readWorkbook(await written({ columns: ['n'], pages: [rows.slice(0, 2), [], rows.slice(2)] }, 4));
  expect(sheets.map(({ sheet, data }) => [sheet, data[0], data.length - 1])).toEqual(
    sizes.map((size, index) => [index === 0 ? 'Rows' : `Rows ${index + 1}`, ['n'], size]),
  );
  expect(sheets.flatMap(({ data }) => data.slice(1))).toEqual(rows);
});

test('any text gives well-formed XML, from which it can be read back', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('_x0041_', '\r\n', '\0', '\ud800', '<&"', '\uffff'),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const parser = new SaxesParser();
    let read = '';
    parser.on('text', (text) => {
      read += text;
    });
    parser.write(new SheetXml(['a']).rows([[pieces.join('')]])).close();
    expect(read.replace(/_x([0-9A-F]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))).toBe(
      pieces.join(''),
    );
  });
  fc.assert(property, seeded(200));
});

test('a result that fails half way fails the workbook', async () => {
  function* pages() {
    yield [[1]];
    yield [[2]];
    throw new Error('the connection was lost');
  }
  await expect(written({ columns: ['n'], pages: pages() })).rejects.toThrow('the connection was lost');
});

describeStores('workbooks', (fresh) => {
  test('export and query write workbooks, and query reads its statement from a file', async () => {
    const db = await loadHits(await fresh(), [{ command: '2008-01-02' }]);
    const cwd = tempFolder();
    const run = (...words) => cli([...words, '--db', db], { cwd });
    expect(await run('export', '--view', 'DailyUsage', '--out', 'days.XLSX')).toMatchObject({ status: 0 });
    const [{ sheet, data }] = await readWorkbook(join(cwd, 'days.XLSX'));
    expect([sheet, ...data[1].slice(0, 2)]).toEqual(['DailyUsage', new Date('2008-04-30'), 1]);

    const statement = '\ufeff-- Saved by Notepad\r\nSELECT day, command FROM ReportHits;\r\n';
    writeFileSync(join(cwd, 'q.sql'), statement, 'utf16le');
    expect((await run('query', '--file', 'q.sql', '--out', 'q.xlsx')).stdout).toBe('Wrote 1 row to q.xlsx.\n');
    expect((await readWorkbook(join(cwd, 'q.xlsx')))[0].data[1]).toEqual([new Date('2008-04-30'), '2008-01-02']);
    await run('query', 'SELECT 1 AS n', '--out', 'q.json');
    expect(JSON.parse(readFileSync(join(cwd, 'q.json'), 'utf8'))).toEqual([{ n: 1 }]);

    expect((await run('query', 'SELECT nothing', '--out', 'bad.xlsx')).status).not.toBe(0);
    expect(existsSync(join(cwd, 'bad.xlsx'))).toBe(false);
    expect((await run('query', 'SELECT 1', '--format', 'xlsx')).stderr).toContain('--out');
    expect((await run('query', 'SELECT 1', '--file', 'q.sql')).status).toBe(2);
  });
});
