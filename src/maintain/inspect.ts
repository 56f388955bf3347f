import { counted } from '../core/text.js';
import { type Hit, toHit } from '../formats/wss/hit.js';
import type { Settings } from '../settings/settings.js';
import type { Cell, ResultSet } from '../store/database.js';
import { placeOfFile, readRecords } from './read-file.js';

const COLUMNS: (keyof Hit)[] = [
  ...(['id', 'time', 'webapp', 'sitecollection', 'url', 'user', 'referral', 'command', 'useragent'] as const),
  ...(['querystring', 'webid', 'status', 'bytes', 'flags', 'file_offset'] as const),
];
const MOST_WARNINGS = 10;

/** A file's hits as rows. It fails before the first row when the file is no usage log. */
export async function inspectFile(
  path: string,
  settings: Settings,
  warn: (message: string) => void,
  onRejection: () => void,
): Promise<ResultSet> {
  const { day, problem } = await placeOfFile(path, settings);
  let rejections = 0;
  const chunks = readRecords(path, settings.codec, ({ file_offset, message }) => {
    onRejection();
    if (++rejections <= MOST_WARNINGS) warn(`${path}, offset ${file_offset}: ${message}`);
  });
  const first = await chunks.next();
  if (first.done) warn(`${path} holds no hit yet.`);
  else if (problem) warn(`${path} has no day, so only times are shown. ${problem}`);

  async function* pages(): AsyncGenerator<Cell[][]> {
    try {
      for (let next = first; !next.done; next = await chunks.next()) {
        yield next.value.map(([values, offset]) => {
          const hit = day ? toHit(values, day, offset) : { ...values, file_offset: offset };
          return COLUMNS.map((column) => hit[column]);
        });
      }
    } finally {
      await chunks.return(undefined);
    }
    if (rejections > MOST_WARNINGS) warn(`${path}: ${counted(rejections - MOST_WARNINGS, 'more rejection')}.`);
  }
  return { columns: COLUMNS, pages: pages() };
}
