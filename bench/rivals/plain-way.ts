// binary-parser on each whole record and DuckDB's row appender. It knows the layout, checks nothing and keeps no ledger.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as BinaryParser from '../../node_modules/binary-parser/dist/binary_parser.js';
import { duckdb, fillTable } from './table.js';

// The package's `exports` hide its types from an import.
const { Parser }: typeof BinaryParser = createRequire(import.meta.url)('binary-parser');

const TEXT = ['webapp', 'sitecollection', 'url', 'user', 'querystring', 'referral', 'useragent'];
const COLUMNS = ['webapp', 'sitecollection', 'url', 'user', 'referral', 'command', 'useragent', 'querystring'];

const parser = new Parser().seek(7).uint8('flags').seek(3);
for (const name of TEXT.slice(0, 3)) parser.uint16le(`${name}Length`);
parser.seek(2).uint32le('bytes').uint16le('status');
for (const name of [...TEXT.slice(3), 'command']) parser.uint16le(`${name}Length`);
parser.seek(15).string('id', { length: 36 }).seek(1).string('time', { length: 8 }).seek(1);
for (const name of TEXT) parser.string(name, { length: `${name}Length` }).seek(1);
parser
  .string('webid', { length: 36 })
  .seek(1)
  .string('command', { length: 'commandLength' })
  .seek(1)
  .saveOffset('size');

const [log, day, db] = process.argv.slice(2);
await fillTable(db, async (connection) => {
  const bytes = readFileSync(log);
  const appender = await connection.createAppender('UsageLog');
  for (let at = 300; at < bytes.length; ) {
    const hit = parser.parse(bytes.subarray(at));
    appender.appendVarchar(hit.id);
    appender.appendTimestamp(duckdb.timestampValue(BigInt(Date.parse(`${day}T${hit.time}Z`)) * 1000n));
    for (const column of COLUMNS) appender.appendVarchar(hit[column]);
    appender.appendVarchar(hit.webid);
    appender.appendInteger(hit.status);
    appender.appendBigInt(BigInt(hit.bytes));
    appender.appendInteger(hit.flags);
    appender.appendInteger(1);
    appender.appendBigInt(BigInt(at + 50));
    appender.appendInteger(1);
    appender.endRow();
    at += hit.size;
  }
  appender.closeSync();
});
