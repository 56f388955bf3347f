import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { seeded } from '../support/seeded.js';
import { describeStores, onDatabase } from '../support/stores.js';

/** Decodes the escapes that make one character, and leaves the others. */
function decoded(text) {
  if (text === '') return '';
  for (let bytes = 1; bytes <= 4; bytes++) {
    const escapes = new RegExp(`^(%[0-9a-f]{2}){${bytes}}`, 'i').exec(text)?.[0];
    const buffer = Buffer.from(escapes?.replaceAll('%', '') ?? '00', 'hex');
    if (buffer[0] !== 0 && isUtf8(buffer)) return buffer.toString() + decoded(text.slice(3 * bytes));
  }
  return text[0] + decoded(text.slice(1));
}

/** One call for each text, without a round trip for each. */
async function keysOf(database, name, texts) {
  await database.insert(
    'internal.automated_patterns',
    texts.map((pattern, index) => ({ field: `${index}`, pattern })),
  );
  const rows = await database.rows(
    `SELECT field, internal.${name}(pattern) AS text_key FROM internal.automated_patterns WHERE field NOT IN ('agent', 'user')`,
  );
  await database.run('DELETE FROM internal.automated_patterns');
  return rows.sort((a, b) => a.field - b.field).map((row) => row.text_key);
}

describeStores('the keys of a text', (fresh) => {
  it('agree with JavaScript on escapes and on Unicode forms', async () => {
    const pieces =
      '% %2 %25 %41 %2f %00 %c3 %A9 %C0 %80 %e0 %9f %a0 %ed %e2%82%AC %F0 %90 %f4 %8F %bf %F0%9F%98%80 %u00e9 + a é 😀 %zz';
    const text = fc.array(fc.constantFrom(...pieces.split(' ')), { maxLength: 8 }).map((parts) => parts.join(''));
    const escaped = fc.sample(text, seeded(300));
    const letters = Array.from({ length: 0x3100 }, (_, code) => String.fromCharCode(code)).filter(
      (letter) =>
        letter.normalize() === letter && letter.toLowerCase() === letter && letter.normalize('NFD') !== letter,
    );
    const words = [...letters.join('').match(/.{1,40}/gs), '한국어 값.doc'];
    const others = {
      'Vie\u0302\u0323t': 'việt',
      'I\u0307PEK': 'ipek',
      '\u0301a': '\u0301a',
      '/A%2Fb%20/ ': 'a/b',
      '': '',
    };

    await onDatabase(await fresh(), 'create', async (database) => {
      expect(await keysOf(database, 'decoded', escaped)).toEqual(escaped.map(decoded));
      expect(
        await keysOf(
          database,
          'url_key',
          words.map((word) => word.normalize('NFD')),
        ),
      ).toEqual(words);
      expect(await keysOf(database, 'path_key', Object.keys(others))).toEqual(Object.values(others));
    });
  });
});
