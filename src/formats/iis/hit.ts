/** One request, as its line holds it. The names are the columns of `IisLog`. Null is `-`, or a field that is not logged. */
export type IisValues = {
  /** `YYYY-MM-DDTHH:MM:SS` in UTC. */
  time: string;
  iis_site: string | null;
  computer: string | null;
  server_ip: string | null;
  port: number | null;
  host: string | null;
  method: string | null;
  /** Percent-escapes are decoded, and a space is `+`. */
  path: string | null;
  query: string | null;
  user: string | null;
  client_ip: string | null;
  user_agent: string | null;
  referrer: string | null;
  status: number | null;
  substatus: number | null;
  win32_status: number | null;
  bytes_sent: number | null;
  bytes_received: number | null;
  time_taken_ms: number | null;
  /** A JSON object of the fields that have no column, but for cookies and credentials. */
  other_fields: string | null;
};

export type IisHit = IisValues & {
  /** Where its line starts in its file, with each line end counted as two bytes. */
  file_offset: number;
};
