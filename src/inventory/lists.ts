// From the entries of each kind of list to the rows of its table.
import type { Day } from '../core/day.js';
import { counted } from '../core/text.js';
import type { Row } from '../model/table.js';
import type { Session } from '../store/database.js';
import { type Entry, fault } from './entry.js';
import { keysOf } from './keys.js';
import { bytesOf, type Habits, lastModifiedOf, NO_GUID, siteGuidOf, textOf } from './values.js';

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

interface Address {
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

interface Site extends Omit<Address, 'path'> {
  entry: Entry;
  guid: string;
  path: string | null;
  bytes: number | null;
  lastModified: Day | null;
}

export class SiteList implements List {
  readonly isFull = false;
  private readonly sites: Site[] = [];
  private repeats = 0;

  constructor(private readonly options: ListOptions) {}

  add(entry: Entry, habits: Habits): void {
    const [url, guid] = [textOf(entry, 'url'), siteGuidOf(entry)];
    if (url === null && guid === NO_GUID) throw fault(entry, 'the site has neither a URL nor a GUID.');
    if (url !== null && !/^(https?:\/\/[^/]|\/)/i.test(url))
      throw fault(entry, `"${url}" is not a URL such as http://host/sites/name.`);
    const address = url === null ? { origin: '', host: '', path: null } : addressOf(url, this.options.host);
    if (address.host === '' && guid === NO_GUID)
      throw fault(entry, `${url} names no host. Give it with --host http://name.`);
    this.sites.push({
      entry,
      guid,
      ...address,
      bytes: bytesOf(entry, habits),
      lastModified: lastModifiedOf(entry, habits),
    });
  }

  async take(session: Session): Promise<Row[]> {
    const { sites } = this;
    const pathKey = await keysOf(
      session,
      'url_key',
      sites.map(({ path }) => path),
    );
    const owners = sites.flatMap(({ entry }) => [textOf(entry, 'owner'), textOf(entry, 'secondary_owner')]);
    const personKey = await keysOf(session, 'person_key', owners);
    const rows: Row[] = [];
    const byName = new Map<string, Row>();
    // Those with a host go first, so that a site that is listed twice keeps its whole URL.
    for (const { entry, guid, origin, host, path, bytes, lastModified } of sites.toSorted(
      (a, b) => Number(!a.host) - Number(!b.host),
    )) {
      const [owner, second, database] = (['owner', 'secondary_owner', 'content_database'] as const).map((field) =>
        textOf(entry, field),
      );
      const key = path && pathKey(path);
      const row: Row = {
        row_no: rows.length + 1,
        site_guid: guid,
        // Paths repeat between web applications, so one with no host is shown behind its GUID.
        url_key: (host ? origin : guid) + (key ?? ''),
        host_key: host,
        path_key: key,
        group_key: host || (database && `database ${database.toLowerCase()}`),
        owner_key: owner && personKey(owner),
        secondary_owner_key: second && personKey(second),
        content_database: database,
        size_mb: bytes === null ? null : bytes / 2 ** 20,
        last_modified: lastModified,
      };
      const names = [host && host + key, guid === NO_GUID ? '' : guid].filter((name) => name !== '');
      const earlier = names.map((name) => byName.get(name)).find((found) => found !== undefined);
      if (earlier) this.merge(earlier, row, entry);
      else rows.push(row);
      for (const name of names) byName.set(name, earlier ?? row);
    }
    return rows;
  }

  /** Two tools' lists complete each other. A report goes to the owner, so there must be no doubt who that is. */
  private merge(earlier: Row, row: Row, entry: Entry): void {
    if (earlier.owner_key && row.owner_key && earlier.owner_key !== row.owner_key) {
      throw fault(
        entry,
        `${earlier.url_key} is listed twice, for ${earlier.owner_key} and for ${row.owner_key}. Keep one.`,
      );
    }
    for (const [column, value] of Object.entries(row)) {
      if (earlier[column] === null || earlier[column] === NO_GUID) earlier[column] = value;
    }
    this.repeats++;
  }

  remarks(): string[] {
    const broken = this.sites.filter(({ entry }) => entry.values.error !== undefined);
    const unsized = this.sites.every(({ bytes }) => bytes === null);
    return [
      this.repeats > 0 && `${counted(this.repeats, 'row')} repeated a site, and counted once.`,
      broken.length > 0 &&
        `The list has an error for ${counted(broken.length, 'site')}, first on line ${broken[0].entry.line}. They are in the plan.`,
      unsized && 'No site has a size. If a column holds them, name it with --columns size_mb=COLUMN.',
    ].filter((remark) => remark !== false);
  }
}

const DOCUMENTS_PER_BATCH = 20_000;

export class DocumentList implements List {
  private waiting: (Row & Record<'folder_key' | 'name_key', string>)[] = [];
  private hasSizes = false;

  constructor(private readonly options: ListOptions) {}

  get isFull(): boolean {
    return this.waiting.length >= DOCUMENTS_PER_BATCH;
  }

  add(entry: Entry, habits: Habits): void {
    const [url, folder, name] = [textOf(entry, 'url'), textOf(entry, 'folder'), textOf(entry, 'name')];
    // AllDocs has a row with neither a folder nor a name, for the root of a host.
    if (url === null && name === null && folder === null && entry.values.site_id !== undefined) return;
    if (url === null && name === null) throw fault(entry, 'the document has no name.');
    const { host, path } = addressOf(
      url?.replace(/\?.*/s, '') ?? `${folder?.replace(/[/\\]+$/, '') ?? ''}/${name}`,
      this.options.host,
    );
    const [slash, bytes] = [Math.max(0, path.lastIndexOf('/')), bytesOf(entry, habits)];
    this.waiting.push({
      site_guid: siteGuidOf(entry),
      host_key: host,
      folder_key: path.slice(0, slash),
      name_key: path.slice(slash + 1),
      kind: null,
      size_bytes: bytes === null ? null : Math.round(bytes),
      last_modified: lastModifiedOf(entry, habits),
    });
    this.hasSizes ||= bytes !== null;
  }

  async take(session: Session): Promise<Row[]> {
    const rows = this.waiting.splice(0);
    const urlKey = await keysOf(
      session,
      'url_key',
      rows.flatMap((row) => [row.folder_key, row.name_key]),
    );
    for (const row of rows) [row.folder_key, row.name_key] = [urlKey(row.folder_key), urlKey(row.name_key)];
    // A file's kind follows from its extension, and there are few of those.
    const patterns = rows.map(({ name_key: name }) =>
      name.includes('.') ? `a${name.slice(name.lastIndexOf('.'))}` : 'a',
    );
    const kindOf = await keysOf(session, 'kind_of', patterns);
    for (const [index, row] of rows.entries()) row.kind = kindOf(patterns[index]);
    return rows;
  }

  remarks(): string[] {
    return this.hasSizes
      ? []
      : ['No document has a size. If a column holds them, name it with --columns size_bytes=COLUMN.'];
  }
}

/** As PowerShell writes them, and as Excel does in the most common languages. Any other word is taken as not known. */
const ENABLED = /^(true|yes|1|wahr|vrai|verdadero|vero|waar)$/i;
const DISABLED = /^(false|no|0|falsch|faux|falso|onwaar)$/i;

export class PeopleList implements List {
  readonly isFull = false;
  private readonly people: { entry: Entry; login: string }[] = [];
  private withoutLogin = 0;

  constructor(private readonly options: ListOptions) {}

  add(entry: Entry): void {
    const login = textOf(entry, 'login');
    if (login === null) this.withoutLogin++;
    else this.people.push({ entry, login });
  }

  async take(session: Session): Promise<Row[]> {
    const { domain } = this.options;
    const logins = this.people.map(({ login }) => (domain && !/[\\:|]/.test(login) ? `${domain}\\${login}` : login));
    const personKey = await keysOf(session, 'person_key', logins);
    const rows = new Map<string, Row>();
    const departments = new Map<string, string>();
    for (const [index, { entry, login }] of this.people.entries()) {
      const [key, department, enabled] = [
        personKey(logins[index]),
        textOf(entry, 'department'),
        textOf(entry, 'enabled') ?? '',
      ];
      // "Sales" and "SALES" are one department, under the spelling that comes first.
      if (department && !departments.has(department.toLowerCase()))
        departments.set(department.toLowerCase(), department);
      const row: Row = {
        login_key: key,
        account_key: key.slice(key.lastIndexOf('\\') + 1),
        display_name: textOf(entry, 'display_name'),
        department: departments.get(department?.toLowerCase() ?? '') ?? null,
        mail: textOf(entry, 'mail'),
        is_enabled: ENABLED.test(enabled) ? 1 : DISABLED.test(enabled) ? 0 : null,
      };
      if (rows.has(key) && JSON.stringify(rows.get(key)) !== JSON.stringify(row)) {
        throw fault(
          entry,
          `${login} is listed twice, with other details. If they are two people, write each as DOMAIN\\${login}.`,
        );
      }
      rows.set(key, row);
    }
    return [...rows.values()];
  }

  remarks(): string[] {
    return this.withoutLogin > 0
      ? [`Left out ${counted(this.withoutLogin, 'row')} with no login, such as a contact has.`]
      : [];
  }
}
