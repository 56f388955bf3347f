/** Spells a moss-etl command for a message, so that it works when it is pasted. */
export type CommandSpeller = (...words: (string | number)[]) => string;

/** One argument, quoted so that the shell passes it on unchanged. */
export function shellWord(word: string, platform: NodeJS.Platform = process.platform): string {
  if (platform !== 'win32') return /^[\w/.:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  if (/^[\w/\\.:+-]+$/.test(word)) return word;
  // Double quotes suit both cmd and PowerShell, unless the text holds something that they expand there.
  return /\$[^\\]|[`"]|%.*%/.test(word) ? `'${word.replaceAll("'", "''")}'` : `"${word}"`;
}

/** `flags` are added to every command: they name the database and the settings file in use. A `load` gets `loadFlags` too. */
export function commandSpeller(flags: string[] = [], loadFlags: string[] = []): CommandSpeller {
  return (...words) => {
    const all = [...words, ...(words[0] === 'load' ? loadFlags : []), ...flags];
    return ['moss-etl', ...all.map((word) => shellWord(String(word)))].join(' ');
  };
}
