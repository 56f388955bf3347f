import { counted } from '../core/text.js';
import { FORMATS } from '../formats/formats.js';
import type { Settings } from '../settings/settings.js';
import type { Cell, ResultSet } from '../store/database.js';
import { readPages } from './read-file.js';

const MOST_WARNINGS = 10;

/** The hits of a file, or of a zip's logs, as rows. It fails before the first row when the file is no usage log. */
export async function inspectFile(
  path: string,
  settings: Settings,
  warn: (message: string) => void,
  onRejection: () => void,
): Promise<ResultSet> {
  let rejections = 0;
  const hits = readPages(path, settings, ({ file_offset, message }, from) => {
    onRejection();
    if (++rejections <= MOST_WARNINGS) warn(`${from}, offset ${file_offset}: ${message}`);
  });
  const first = await hits.next();
  if (first.done) warn(`${path} holds no hit yet.`);
  const { table } = first.done ? FORMATS[0] : first.value.format;
  const columns = [...table.columns.map(({ name }) => name), 'file_offset'];

  async function* pages(): AsyncGenerator<Cell[][]> {
    try {
      let last: string | undefined;
      for (let next = first; !next.done; next = await hits.next()) {
        const { path: from, format, rows, undated } = next.value;
        const isNew = from !== last;
        last = from;
        if (format.table !== table) {
          if (isNew) warn(`${from} is left out, since it has other columns. Inspect it by itself.`);
          continue;
        }
        if (isNew && undated) warn(`${from} has no day, so only times are shown. ${undated}`);
        yield rows.map((row) => columns.map((column) => row[column]));
      }
    } finally {
      await hits.return(undefined);
    }
    if (rejections > MOST_WARNINGS) warn(`${path}: ${counted(rejections - MOST_WARNINGS, 'more rejection')}.`);
  }
  return { columns, pages: pages() };
}
