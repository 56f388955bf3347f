const MASK = '***';
/** A shorter password is masked only where it stands in a connection string, or ordinary words would be too. */
const SHORTEST_SECRET = 4;

const secrets = new Set<string>();

/** Masks this text in every later message, wherever a driver or a user's provider may repeat it. */
export function addSecret(secret: string): void {
  if (secret.length >= SHORTEST_SECRET) secrets.add(secret);
}

/** Taken for a path, a URL is left with one slash or with backslashes. One letter before those is a drive. */
const IN_URL = /([a-z](?:[a-z0-9+.-]{0,30}:\/\/|[a-z0-9+.-]{1,30}:(?:\/|\\{1,2}))[^:/\s]*:)(?:[^\n]*)@/gi;
const IN_PAIRS = /\b(password|pwd)(\s*=\s*)("(?:[^"]|"")*"?|'(?:[^']|'')*'?|\{(?:[^}]|\}\})*\}?|[^;\n]*)/gi;

/** Text with passwords masked. For messages and settings, never for the hits themselves. */
export function redact(text: string): string {
  let masked = text;
  for (const secret of secrets) masked = masked.replaceAll(secret, MASK);
  return masked.replace(IN_URL, `$1${MASK}@`).replace(IN_PAIRS, `$1$2${MASK}`);
}

const LOGINS = [
  new RegExp(IN_URL.source, 'i'),
  /^[^:/\\]{2,}:(?![/\\]).*@/,
  /(^|[;?&])\s*(password|pwd)\s*=/i,
  /(^|;)\s*(server|data source|addr|address|network address)\s*=[^;]*;[^=]*=/i,
];

/** Whether what was given as a path is a URL with a password, or a connection string. */
export function looksLikeLogin(text: string): boolean {
  return LOGINS.some((form) => form.test(text));
}
