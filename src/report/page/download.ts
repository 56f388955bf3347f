/** As in `export`: an apostrophe keeps text from running as a formula, and Excel splits at semicolons in some regions. */
function csvField(value: string | number | null): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = value.replace(/^[=+\-@\t\r＝＋－＠]/, "'$&");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The byte-order mark keeps accents in Excel. */
export function csvFile(rows: (string | number | null)[][]): Blob {
  return new Blob(['\ufeff', ...rows.map((row) => `${row.map(csvField).join(',')}\r\n`)], { type: 'text/csv' });
}

const KEEP_DOWNLOAD_MS = 60_000;

export function saveFile(name: string, file: Blob): void {
  const anchor = document.createElement('a');
  anchor.href = URL.createObjectURL(file);
  anchor.download = name;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), KEEP_DOWNLOAD_MS);
}
