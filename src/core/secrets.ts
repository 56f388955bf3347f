// Keeps passwords out of messages, logs, file names and the catalog.
const MASK = '***';
/** A shorter password is masked only where it stands in a connection string, or ordinary words would be masked too. */
const SHORTEST_SECRET = 4;

const secrets = new Set<string>();

/** Masks this text in every later message, wherever a driver or a user's provider may repeat it. */
export function addSecret(secret: string): void {
  if (secret.length >= SHORTEST_SECRET) secrets.add(secret);
}

/** What drivers and tools call a password. A longer key that ends in one, such as `Client Secret`, matches too. */
const SECRET_KEY = '(?:pass(?:word|wd|phrase)|pwd|\\b(?:pass|psw|pw)|secret|token|(?:account|access|api)[ _]?key)';

/**
 * `scheme://user:password@`. Resolving a URL as a path leaves it with one slash, or with backslashes. A single letter
 * before those is a drive, not a scheme.
 */
const IN_URL = /([a-z](?:[a-z0-9+.-]{0,30}:\/\/|[a-z0-9+.-]{1,30}:(?:\/|\\{1,2}))[^:/\s]*:)(?:[^\n]*)@/gi;
/** `Password=value`, where the value is in double quotes, single quotes or braces, or runs to the next `;`. */
const IN_PAIRS = new RegExp(
  `(${SECRET_KEY}\\s*=\\s*)(?:"(?:[^"]|"")*"?|'(?:[^']|'')*'?|\\{(?:[^}]|\\}\\})*\\}?|[^;\\n]*)`,
  'gi',
);

/** Text with passwords masked. For messages and settings, never for the hits themselves. */
export function redact(text: string): string {
  let masked = text;
  for (const secret of secrets) masked = masked.replaceAll(secret, MASK);
  return masked.replace(IN_URL, `$1${MASK}@`).replace(IN_PAIRS, `$1${MASK}`);
}

const CONNECTION_STRINGS = [
  // A password's key, among pairs that are separated in any way.
  new RegExp(`(^|[;?&,\\s"'{])\\w*${SECRET_KEY}\\s*=`, 'i'),
  // Two pairs, whatever their keys are called.
  /(^|;)[\s"']*[a-z][\w ]*=[^;]*;\s*[a-z][\w ]*=/i,
  // A driver's options as JSON, or as `key: value;`.
  new RegExp(`[;,{][\\s"']*\\w*${SECRET_KEY}["']?\\s*:`, 'i'),
  // The arguments of sqlcmd.
  /(^|\s)-U\s*\S+\s(.*\s)?-P\s*\S/,
];

/** Whether text is a connection string in any driver's spelling, or a URL with a password. */
export function looksLikeConnectionString(text: string): boolean {
  // In a site's URL, a port may be followed by a path that holds an @.
  const hasUrlPassword = /^https?:\/\//i.test(text) ? /^\w+:\/\/[^/]*:[^/]*@/.test(text) : text.search(IN_URL) >= 0;
  return hasUrlPassword || CONNECTION_STRINGS.some((form) => form.test(text));
}

/** As `looksLikeConnectionString`, and also `user:password@host`. A forms user such as `provider:ann@corp` has that shape. */
export function looksLikeLogin(text: string): boolean {
  return looksLikeConnectionString(text) || /^[^:/\\\s]{2,}:(?![/\\\s]).*@/.test(text);
}
