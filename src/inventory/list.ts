// What the three kinds of list have in common. Each turns a file's entries into the rows of its table.
import type { Row } from '../model/table.js';
import type { Session } from '../store/database.js';
import type { Entry } from './entry.js';
import type { Habits } from './values.js';

export interface ListOptions {
  /** For paths that name no host. */
  host?: string;
  /** For logins that name no domain. */
  domain?: string;
}

/** Collects entries until they are taken as rows. */
export interface List {
  /** Keeps nothing if it throws. */
  add(entry: Entry, habits: Habits): void;
  /** Enough entries wait for a batch. Sites and people are checked against each other, and so are taken only at the end. */
  readonly isFull: boolean;
  take(session: Session): Promise<Row[]>;
  /** What the user should know about the rows. */
  remarks(): string[];
}

export interface Address {
  /** In lower case. Empty when there is none. */
  origin: string;
  /** As internal.host_of gives it. */
  host: string;
  /** With a slash at its start and none at its end, or empty. */
  path: string;
}

export function addressOf(url: string, usualOrigin = ''): Address {
  const [, own, path] = /^(https?:\/\/[^/]+)?\/*(.*)$/is.exec(url.replaceAll('\\', '/')) as string[];
  const origin = (own ?? usualOrigin).toLowerCase();
  const host = origin.replace(/^http:\/\/(.*):80$|^https:\/\/(.*):443$|^.*?\/\//, '$1$2');
  return { origin, host, path: `/${path}`.replace(/\/+$/, '') };
}
