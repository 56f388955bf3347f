import { describeError, EtlError, TransientError } from '../../core/errors.js';

/** What the server or the driver said. */
export interface Complaint {
  message: string;
  number?: number;
  code?: unknown;
  /** An ODBC state is five characters. */
  state?: unknown;
  class?: number;
  precedingErrors?: Complaint[];
  originalError?: Complaint;
}

const DEADLOCK = 1205;
const LOCK_TIME_OUT = 1222;
const HAS_DEPENDENT = 5074;
/** The server is starting, stopping, failing over, paused or throttled. */
const UNAVAILABLE = [
  596, 921, 922, 926, 927, 942, 976, 983, 4221, 6005, 10928, 10929, 17142, 17809, 18401, 40143, 40197, 40501, 40540,
  40613, 49918, 49919, 49920,
];
const DENIED = [229, 230, 262, 297, 300, 916, 2760, 15151, 15247];
const FULL = [1101, 1105, 9002, 40544];
/** From this severity up, the server ends the connection. */
const FATAL = 20;
const BROKEN = /^E(SOCKET|CONN\w+|NOTOPEN|NOCONN|INVALIDSTATE|TIMEOUT|INSTLOOKUP|PIPE)$/;

/** What is behind an error that `explain` has made. */
export function complaintOf(error: unknown): Complaint | undefined {
  return error instanceof EtlError ? (error.cause as Complaint | undefined) : undefined;
}

/** The first is the cause: later ones only add that the statement ended. */
function complaintsOf(error: unknown): Complaint[] {
  const last = error as Complaint;
  return [...(last.precedingErrors ?? []), last];
}

function numbered(complaints: Complaint[], numbers: number[]): Complaint | undefined {
  return complaints.find(({ number, code }) => numbers.includes(number ?? Number(code)));
}

function sentence(complaint: Complaint): string {
  return describeError(complaint.message).replace(/\s+/g, ' ').trim().replace(/\.?$/, '.');
}

/** Whether the connection can't be trusted after this error. */
export function breaksConnection(error: unknown): boolean {
  return complaintsOf(error).some(
    ({ code, state, class: severity = 0, originalError, message }) =>
      [code, originalError?.code].some((one) => BROKEN.test(String(one))) ||
      /^(08...|HYT0.)$/.test(String(state)) ||
      severity >= FATAL ||
      /^Connection lost|terminating connection/.test(message),
  );
}

/** A statement's failure as an error that says what to do. */
export function explain(error: unknown, name: string, connectionLost: boolean): EtlError {
  if (error instanceof EtlError) return error;
  const complaints = complaintsOf(error);
  const options = { cause: error };
  const said = sentence(complaints[0]);
  if (complaints.some(({ code }) => code === 'ETIMEOUT')) {
    return new TransientError(
      `The database ${name} did not answer in time. If it is only busy, raise Request Timeout (milliseconds) in --db.`,
      options,
    );
  }
  if (numbered(complaints, [DEADLOCK, LOCK_TIME_OUT])) {
    return new TransientError(`The database ${name} undid a transaction in a deadlock or lock time-out.`, options);
  }
  if (connectionLost || numbered(complaints, UNAVAILABLE)) {
    return new TransientError(`The connection to ${name} was lost: ${said}`, options);
  }
  const denied =
    numbered(complaints, DENIED) ??
    complaints.find(({ message }) =>
      /permission (was )?denied|do(es)? not have permission|must be owner/i.test(message),
    );
  if (denied) {
    return new EtlError(
      `The login lacks a permission in ${name}: ${sentence(denied)} Add its user to the role etl_loader to load, ` +
        'etl_reader to read hits or etl_logreader to read runs. etl_loader is not enough for --retain, ' +
        '--legacy-days replace, "moss-etl migrate" or corrections: those need db_owner.',
      options,
    );
  }
  const dependent = numbered(complaints, [HAS_DEPENDENT]);
  if (dependent) {
    return new EtlError(
      `Nothing was changed in ${name}: ${sentence(dependent)} Drop that and migrate again, or give --keep-widths.`,
      options,
    );
  }
  const full = numbered(complaints, FULL);
  if (full) return new EtlError(`The database ${name} is full: ${sentence(full)} Make room and run again.`, options);
  return new EtlError(`The database ${name} says: ${said}`, options);
}

/** `heard` is all that the server said, of which the driver keeps only the last. `known`: this login has worked. */
export function explainLogin(error: unknown, heard: Complaint[], name: string, known: boolean): EtlError {
  if (error instanceof EtlError) return error;
  const complaints = [...heard, error as Complaint];
  const options = { cause: error };
  const said = sentence(complaints[0]);
  const says = (pattern: RegExp): boolean => complaints.some(({ message }) => pattern.test(message));
  const down = new TransientError(
    `The database ${name} can't be reached: ${said} Check the server's name and port, and that it takes TCP connections.`,
    options,
  );
  if (numbered(complaints, UNAVAILABLE) || says(/system is (starting up|shutting down|in recovery)/)) return down;
  if (numbered(complaints, [911, 4060, 4063, 4064]) || says(/Cannot open database|database ".*" does not exist/i)) {
    // A server that has just restarted says the same until the database has recovered.
    return new (known ? TransientError : EtlError)(
      `The database ${name} does not exist, or this login has no user in it. Check its name in --db, or create it first.`,
      options,
    );
  }
  if (says(/certificate|altnames/i)) {
    return new EtlError(
      `The certificate of ${name} is not trusted: ${said} Name its issuer's file in NODE_EXTRA_CA_CERTS, ` +
        'or add TrustServerCertificate=true to --db to encrypt without that check.',
      options,
    );
  }
  if (says(/unsupported protocol|wrong version number|ServerName to an IP/i)) {
    return new EtlError(
      `No encrypted connection to ${name} can be made: ${said} Use the server's DNS name, and see that it has TLS 1.2.`,
      options,
    );
  }
  if (numbered(complaints, [18452, 18456]) || says(/Login failed|authentication failed/i)) {
    return new EtlError(`The login to ${name} was refused: ${said} Check the user name and password in --db.`, options);
  }
  // ODBC gives no code that tells a server that is down.
  const unreachable = breaksConnection(error) || says(/ended without ever|network-related|Login timeout|TCP Provider/);
  return unreachable ? down : new EtlError(`The connection to ${name} failed: ${said}`, options);
}
