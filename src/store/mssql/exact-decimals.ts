// tedious turns every decimal into a double, and has no option against that. Its row parser looks `readValue` up for
// each value, so that function is wrapped. Only connections that are named here get anything different from it.
import { createRequire } from 'node:module';
import { exactNumber } from '../database.js';

interface Metadata {
  type: { name: string };
  scale?: number;
}
type ReadValue = (bytes: Buffer, at: number, metadata: Metadata, options: object) => { value: unknown; offset: number };

const MONEY_SCALE = 4;
const ours = new WeakSet<object>();
let wrapped = false;

/** Makes a tedious connection give decimals and money with every digit. */
export function readDecimalsExactly(connection: { config: { options: object } }): void {
  ours.add(connection.config.options);
  if (wrapped) return;
  wrapped = true;
  const besideMssql = createRequire(createRequire(import.meta.url).resolve('mssql'));
  const parser: { readValue: ReadValue } = besideMssql('tedious/lib/value-parser.js');
  const { readValue } = parser;
  parser.readValue = (bytes, at, metadata, options) => {
    const result = readValue(bytes, at, metadata, options);
    if (typeof result.value !== 'number' || !ours.has(options)) return result;
    const { name } = metadata.type;
    if (name === 'NumericN' || name === 'DecimalN') {
      // A length, a sign, and the digits as a little-endian integer.
      const size = BigInt(
        `0x${Buffer.from(bytes.subarray(at + 2, result.offset))
          .reverse()
          .toString('hex')}`,
      );
      result.value = scaled(bytes[at + 1] === 1 ? size : -size, metadata.scale ?? 0);
    } else if (name === 'Money' || (name === 'MoneyN' && bytes[at] === 8)) {
      const high = BigInt(bytes.readInt32LE(result.offset - 8));
      result.value = scaled((high << 32n) + BigInt(bytes.readUInt32LE(result.offset - 4)), MONEY_SCALE);
    }
    return result;
  };
}

function scaled(units: bigint, scale: number): ReturnType<typeof exactNumber> {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  const text = scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
  return exactNumber(units < 0n ? `-${text}` : text);
}
