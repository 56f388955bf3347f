/** One request, as its record holds it. The names are the columns of `UsageLog`. */
export type RecordValues = {
  /** The site collection's GUID, in lower case. */
  id: string;
  /** `HH:MM:SS` as written: a record has no date and no zone. */
  time: string;
  /** The site collection's URL. */
  webapp: string;
  /** The web, below the site collection. */
  sitecollection: string;
  /** The document, below the web. */
  url: string;
  user: string;
  referral: string;
  /** The command or search query; empty for WSS 2.0. */
  command: string;
  useragent: string;
  querystring: string;
  /** The web's GUID in lower case; null for WSS 2.0. */
  webid: string | null;
  status: number;
  bytes: number;
  flags: number;
};

/** A record's values with its day and place. */
export type Hit = RecordValues & {
  /** `YYYY-MM-DDTHH:MM:SS`: the hit's day and the record's time. */
  time: string;
  /** The offset of the record's site GUID in its file. */
  file_offset: number;
};

/** The text fields that stand side by side in every record, in their order there. */
export const COMMON_TEXT = ['webapp', 'sitecollection', 'url', 'user', 'querystring', 'referral', 'useragent'] as const;

/** Every text field, in the record's order. */
export const TEXT_COLUMNS = [...COMMON_TEXT, 'command'] as const;
export type TextColumn = (typeof TEXT_COLUMNS)[number];

export function toHit(values: RecordValues, day: string, offset: number): Hit {
  return { ...values, time: `${day}T${values.time}`, file_offset: offset };
}
