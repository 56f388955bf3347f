// Reads a URL or a connection string without loading a driver, so that the password can be masked from the very start.
import { UsageError } from '../../core/errors.js';
import { addSecret, looksLikeLogin } from '../../core/secrets.js';
import { entraAuthentication } from './authentication.js';

/** Each key that has an effect, as the driver spells it, with its other names. */
const KEYS = {
  'data source': ['server', 'addr', 'address', 'network address'],
  'initial catalog': ['database'],
  'user id': ['user', 'uid'],
  password: ['pwd'],
  'integrated security': ['trusted connection'],
  encrypt: ['use encryption for data'],
  trustservercertificate: [],
  'host name in certificate': [],
  'connection timeout': ['connect timeout', 'timeout'],
  'request timeout': [],
  'application name': ['app'],
  applicationintent: [],
  multisubnetfailover: [],
  'packet size': [],
  'workstation id': ['wsid'],
  driver: [],
  authentication: [],
  'client id': [],
  'client secret': [],
  'tenant id': [],
  token: [],
  'msi endpoint': [],
  'msi secret': [],
} as const;

/** Strings copied from SSIS, SSMS or the Azure portal have these, and one plain connection has no use for them. */
const IGNORED_KEYS =
  /^(provider|autotranslate|persistsecurityinfo|pooling|m(in|ax)poolsize|multipleactiveresultsets|enlist|connectionlifetime|loadbalancetimeout|connectretry(count|interval)|commandtimeout|(current)?language)$/;

export type Key = keyof typeof KEYS;
export type ConnectionOptions = Partial<Record<Key, string>>;

const SECRETS: Key[] = ['password', 'client secret', 'token', 'msi secret'];
const YES = /^(true|yes|1|sspi|mandatory)$/i;
const NO = /^(false|no|0|optional)$/i;
const SWITCHES: Key[] = ['integrated security', 'encrypt', 'trustservercertificate', 'multisubnetfailover'];
const NUMBERS: Key[] = ['connection timeout', 'request timeout', 'packet size'];

const normalizedKey = (key: string): string => key.toLowerCase().replace(/[\s_]/g, '');
const BY_NAME = new Map(
  Object.entries(KEYS).flatMap(([key, others]) => [key, ...others].map((name) => [normalizedKey(name), key as Key])),
);

const URL_FORM =
  'Write mssql://user:password@host:port/database, and percent-encode any of % / ? # in the user or password.';
const PAIRS_FORM =
  'Write Server=host;Database=name;User Id=user;Password=secret, with quotes round a value that has a ;.';

/** No message repeats any of the text, since a misread piece of it may be part of a password. */
export function readConnection(text: string): ConnectionOptions {
  const isUrl = /^mssql:\/\//i.test(text);
  const pairs = isUrl ? urlPairs(text) : stringPairs(text);
  const options: ConnectionOptions = {};
  for (const [index, [name, value]] of pairs.entries()) {
    const key = BY_NAME.get(normalizedKey(name));
    if (key && SECRETS.includes(key)) for (const form of [value, encodeURIComponent(value)]) addSecret(form);
    if (key) options[key] = checked(key, value);
    else if (!IGNORED_KEYS.test(normalizedKey(name))) {
      throw new UsageError(
        isUrl
          ? 'A key after the ? of the database URL is not known. The keys are those of a connection string.'
          : `Key number ${index + 1} of the connection string is not known. ${PAIRS_FORM}`,
      );
    }
  }
  if (!options['data source']) throw new UsageError(`No server is named. ${isUrl ? URL_FORM : PAIRS_FORM}`);
  const port = /,(.*)$/.exec(options['data source'])?.[1].trim();
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) >= 1 && Number(port) <= 65_535)) {
    throw new UsageError("The server's port must be a number from 1 to 65535.");
  }
  // Only to refuse a login that can't work before anything is done.
  entraAuthentication(options);
  return options;
}

/** `mssql://host:port/database`, with no user and no password. */
export function connectionName(options: ConnectionOptions): string {
  const server = options['data source']?.replace(/^tcp:/i, '').replace(/\s*,\s*/, ':');
  return `mssql://${server}/${options['initial catalog'] ?? ''}`;
}

function checked(key: Key, value: string): string | undefined {
  if (value === '') return undefined;
  // With a wrong separator, the password ends up in another key's value, which may be printed.
  if (!SECRETS.includes(key) && looksLikeLogin(value)) {
    throw new UsageError(`The database's "${key}" seems to hold a password. ${PAIRS_FORM}`);
  }
  if (NUMBERS.includes(key) && !/^\d+$/.test(value)) throw new UsageError(`The database's "${key}" must be a number.`);
  if (!SWITCHES.includes(key)) return value;
  if (key === 'encrypt' && /^strict$/i.test(value)) return 'strict';
  if (!YES.test(value) && !NO.test(value)) throw new UsageError(`The database's "${key}" must be true or false.`);
  return String(YES.test(value));
}

function stringPairs(text: string): [string, string][] {
  const pair =
    /([^=;]+)=\s*(?:"((?:[^"]|"")*)"\s*|'((?:[^']|'')*)'\s*|\{((?:[^}]|\}\})*)\}\s*|(?![\s"'])([^;]*))(?:;[\s;]*|$)/y;
  pair.lastIndex = text.search(/[^\s;]/);
  const pairs: [string, string][] = [];
  while (pair.lastIndex < text.length) {
    const match = pair.exec(text);
    if (!match) throw new UsageError(`The connection string can't be read. ${PAIRS_FORM}`);
    const [, name, double, single, braced, bare] = match;
    const quoted = double?.replaceAll('""', '"') ?? single?.replaceAll("''", "'") ?? braced?.replaceAll('}}', '}');
    pairs.push([name, quoted ?? bare.trim()]);
  }
  return pairs;
}

/** `URL` refuses the backslash of `host\instance`, and takes a password's `#` for the start of a fragment. */
function urlPairs(text: string): [string, string][] {
  const parts =
    /^mssql:\/\/(?:([^:/?#]*)(?::([^/?#]*))?@)?(\[[^\]@]+\]|[^:/?#@;]+)(?::(\d+))?(?:\/([^/?#@;]*)\/?)?(?:\?([^#]*))?$/i.exec(
      text,
    );
  if (!parts) throw new UsageError(`The database URL can't be read. ${URL_FORM}`);
  const [, user = '', password = '', host, port, database = '', search = ''] = parts;
  addSecret(password);
  const pairs = [
    ['data source', host.replace(/^\[|\]$/g, '') + (port ? `,${port}` : '')],
    ['initial catalog', database],
    ['user id', user],
    ['password', password],
    ...search.split('&').flatMap((item) => (item ? [item.split(/=(.*)/s)] : [])),
  ];
  try {
    return pairs.map(([name, value = '']) => [
      decodeURIComponent(name.replaceAll('+', ' ')),
      decodeURIComponent(value),
    ]);
  } catch {
    throw new UsageError(`The database URL has a % that is no escape. ${URL_FORM}`);
  }
}
