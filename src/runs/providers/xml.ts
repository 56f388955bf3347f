import type { LogProvider } from '../../model/log-provider.js';
import { COLUMNS, columnText } from './columns.js';
import { fileProvider } from './file.js';
import { element, legal } from './markup.js';

export default function xmlProvider({ target }: { target: string }): LogProvider {
  /** While the file has this size, its last `dtslog` is this run's. */
  let ownSize: number | undefined;
  return fileProvider(target, {
    name: 'an XML log in UTF-8 whose root is dtslogs',
    encoding: 'utf8',
    head: '<?xml version="1.0" encoding="utf-8"?>\n<dtslogs>\n<dtslog>',
    tail: '\n</dtslog>\n</dtslogs>\n',
    recognizes: (start) => /^\ufeff?(<\?xml version="1.0"( encoding="utf-8")?[^>=]*\?>)?\s*<dtslogs>/i.test(start),
    // No text holds a bare `<`, so the last of these tags is the end of the last complete element.
    async appendPoint({ size, findLast }) {
      const record = size === ownSize ? await findLast('</record>') : undefined;
      if (record) return { at: record.end, prefix: '' };
      const last = await findLast('</record>', '</dtslog>', '<dtslogs>');
      return { at: last?.end ?? size, prefix: `${last?.text === '</record>' ? '\n</dtslog>' : ''}\n<dtslog>` };
    },
    written(size) {
      ownSize = size;
    },
    format: (entry) =>
      element({ record: Object.fromEntries(COLUMNS.map((column) => [column, legal(columnText(entry, column))])) }),
  });
}
