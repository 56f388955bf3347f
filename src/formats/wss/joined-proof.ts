// `isIntact` for a row whose columns the store has joined into the bytes that `checksumOfRow` would make of them.
import type { LogFormat } from '../../model/log-format.js';
import { JOINED } from '../../model/table.js';
import { RecordScanner, rowChecksum } from './checksum.js';
import { COMMON_TEXT } from './hit.js';
import { GUID_BYTES } from './layout.js';

const SPACE = 0x20;
const scanner = new RecordScanner();

export const JOINED_PROOF: LogFormat['joined'] = {
  texts: ['id', 'time', ...COMMON_TEXT, 'webid', 'command'],
  numbers: ['status', 'bytes', 'flags'],

  isIntact({ view, start, end, numbers }, checksum) {
    const status = numbers[JOINED.others];
    const bytes = numbers[JOINED.others + 1];
    const flags = numbers[JOINED.others + 2];
    const executionId = numbers[JOINED.executionId];
    const commandAt = end - numbers[JOINED.lastLength];
    if (Number.isNaN(commandAt) || bytes !== bytes >>> 0) return false;
    if (status !== (status | 0) || flags !== (flags | 0) || executionId !== (executionId | 0)) return false;
    const webAt = commandAt - GUID_BYTES - 1;
    // A record of WSS 2.0 ends before the web's GUID.
    if (commandAt === end && view.getUint8(webAt) === SPACE) scanner.sum(view, start, webAt - 1, -1, status, bytes);
    else scanner.sum(view, start, end, commandAt | 0, status, bytes);
    return rowChecksum(scanner.checksum, flags, executionId) === checksum;
  },
};
