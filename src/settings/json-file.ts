import { readFile, stat } from 'node:fs/promises';
import { describeError, errorCode, refuseLogin, UsageError } from '../core/errors.js';
import { encodingOf } from '../core/text.js';

const MAX_SETTINGS_BYTES = 1024 * 1024;
const MAX_NESTING = 32;

/** Reads a settings file. Comments and trailing commas are allowed. No message quotes it: it may hold a password. */
export async function readJsonFile(path: string): Promise<Record<string, unknown>> {
  refuseLogin(path, '--config');
  const text = await readText(path);
  const { parse, printParseErrorCode, visit } = await import('jsonc-parser');
  const refuse = (line: number, column: number, problem: string): never => {
    throw new UsageError(`The settings file ${path}, line ${line + 1}, column ${column + 1}: ${problem}.`);
  };
  const keys: Set<string>[] = [];
  const enter = (_offset: number, _length: number, line: number, column: number): void => {
    if (keys.push(new Set()) > MAX_NESTING) refuse(line, column, `it is nested more than ${MAX_NESTING} deep`);
  };
  const options = { allowTrailingComma: true };
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: () => void keys.pop(),
      onArrayEnd: () => void keys.pop(),
      onObjectProperty(key, _offset, _length, line, column) {
        if (key === '__proto__') refuse(line, column, `"${key}" is not a setting`);
        if (keys[keys.length - 1].has(key)) refuse(line, column, `"${key}" is given twice`);
        keys[keys.length - 1].add(key);
      },
      onError(code, _offset, _length, line, column) {
        const name = printParseErrorCode(code);
        const words = name.replace(/\B[A-Z]/g, ' $&').toLowerCase();
        const hint = /Escape|Unicode/.test(name) ? '. Write each backslash of a path twice' : '';
        const quotes = name === 'InvalidSymbol' ? '. Keys and text go in straight double quotes' : '';
        refuse(line, column, `this is not JSON (${words})${hint}${quotes}`);
      },
    },
    options,
  );
  const value: unknown = parse(text, [], options);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) refuse(0, 0, 'it must be one object in { }');
  return value as Record<string, unknown>;
}

async function readText(path: string): Promise<string> {
  try {
    const stats = await stat(path);
    if (stats.isCharacterDevice()) throw new Error('it is a device');
    if (stats.size > MAX_SETTINGS_BYTES) throw new Error('it is larger than 1 MiB');
    const bytes = await readFile(path);
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch (error) {
    const notUtf8 = errorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    const problem = notUtf8 ? 'it is not UTF-8. Save it as UTF-8, not as ANSI' : describeError(error);
    throw new UsageError(`The settings file ${path} can't be read: ${problem}.`, { cause: error });
  }
}
