import fc from 'fast-check';
import { expect, test } from 'vitest';
import { viewOf } from '../../src/core/hex.js';
import { salvage } from '../../src/formats/wss/salvage.js';
import { WSS3, writeRecord } from '../../src/formats/wss/writer.js';
import { UTF8 } from '../../src/model/text-codec.js';
import { hit } from '../support/logs.js';

const read = (bytes, layout = WSS3) =>
  salvage({ layout, bytes, view: viewOf(bytes) }, layout.headerBytes, [UTF8], false);
const RUNS = { seed: 29, numRuns: 2000 };

test('a record that is cut anywhere gives only true values', () => {
  for (const layout of [WSS3, { version: 2, headerBytes: 38, blockAt: 8 }]) {
    const values = hit(10, layout.version === 2 ? { webid: null, command: '' } : {});
    const bytes = writeRecord(values, layout);
    for (let end = 0; end < bytes.length; end++)
      expect(values).toMatchObject(read(bytes.subarray(0, end), layout).values);
    expect(read(bytes, layout)).toEqual({ values, undecodable: [], end: bytes.length - 1 });
  }
});

test('text that was partly zeroed gives only true values', () => {
  fc.assert(
    fc.property(fc.nat(60), fc.integer({ min: 50, max: 330 }), fc.nat(300), (number, from, length) => {
      const bytes = writeRecord(hit(number));
      bytes.subarray(from, from + length).fill(0);
      expect(hit(number)).toMatchObject(read(bytes).values);
    }),
    RUNS,
  );
});

test('the text outlives its header', () => {
  const { status: _status, bytes: _bytes, flags: _flags, ...text } = hit(10);
  for (const filler of [0, 0xee]) expect(read(writeRecord(hit(10)).fill(filler, 0, 50)).values).toEqual(text);
});
