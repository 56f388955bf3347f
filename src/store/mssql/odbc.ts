// `Integrated Security`, which goes through the optional package msnodesqlv8 and Microsoft's ODBC driver.
import { EtlError } from '../../core/errors.js';
import type { ConnectionOptions } from './connection-string.js';
import type { DriverError } from './errors.js';

/** One of ODBC's diagnostic records. msnodesqlv8 4 spells the state `sqlstate`, and version 5 `sqlState`. */
interface Diagnostic {
  message: string;
  code?: number;
  sqlstate?: string;
  sqlState?: string;
  details?: Diagnostic[];
}

/** The part of msnodesqlv8 that is used directly. */
export interface OdbcModule {
  open(
    connectionString: string,
    callback: (error: Diagnostic | Diagnostic[] | null, connection: { close(done: () => void): void }) => void,
  ): void;
}

const DRIVER_18 = 'ODBC Driver 18 for SQL Server';
const DRIVER_17 = 'ODBC Driver 17 for SQL Server';

/** The string that mssql would build leaves encryption off, and has no place for the certificate's keys. */
export function odbcString(options: ConnectionOptions, driver: string): string {
  const word = (value: string | undefined): string | undefined => ({ true: 'yes', false: 'no' })[value ?? ''] ?? value;
  const braced = (value: string | undefined): string | undefined => value && `{${value.replaceAll('}', '}}')}}`;
  // ODBC has no keyword for the packet size.
  const pairs = {
    Driver: braced(driver),
    Server: braced(options['data source']),
    Database: braced(options['initial catalog']),
    Trusted_Connection: 'yes',
    Encrypt: word(options.encrypt ?? 'true'),
    TrustServerCertificate: word(options.trustservercertificate),
    HostNameInCertificate: braced(options['host name in certificate']),
    MultiSubnetFailover: word(options.multisubnetfailover),
    ApplicationIntent: braced(options.applicationintent),
    APP: braced(options['application name'] ?? 'moss-etl'),
    WSID: braced(options['workstation id']),
    // By default the driver silently replaces a broken idle connection. The new one would have none of our locks.
    ConnectRetryCount: '0',
  };
  return Object.entries(pairs)
    .flatMap(([key, value]) => (value ? [`${key}=${value}`] : []))
    .join(';');
}

/**
 * Logs in once through the newest driver that is installed, and returns the connection string that worked. A failure is
 * thrown as a `DriverError` with every diagnostic record. mssql would keep only the last, which rarely names the cause.
 */
export async function findOdbcString(odbc: OdbcModule, options: ConnectionOptions): Promise<string> {
  const needs18 = options.encrypt === 'strict' || options['host name in certificate'] !== undefined;
  const drivers = options.driver ? [options.driver] : needs18 ? [DRIVER_18] : [DRIVER_18, DRIVER_17];
  for (const driver of drivers) {
    const text = odbcString(options, driver);
    const errors = await tryLogin(odbc, text);
    if (errors.length === 0) return text;
    if (!errors.some(isMissingDriver)) {
      throw Object.assign(new Error(), errors.at(-1), { precedingErrors: errors.slice(0, -1) });
    }
  }
  const reason = needs18 && !options.driver ? ', which Encrypt=strict and Host Name In Certificate need' : '';
  throw new EtlError(
    `Integrated Security needs ${drivers.join(' or ')}${reason}. Install it, or name an installed one with the key Driver.`,
  );
}

/** Windows reports a missing driver with the state IM002, and unixODBC with this sentence. */
function isMissingDriver({ state, message }: DriverError): boolean {
  return state === 'IM002' || /Can't open lib/.test(message);
}

/** Returns the diagnostic records of a login that fails, and none for one that works. */
function tryLogin(odbc: OdbcModule, connectionString: string): Promise<DriverError[]> {
  return new Promise((resolve) => {
    odbc.open(connectionString, (error, connection) => {
      if (!error) return connection.close(() => resolve([]));
      const records = Array.isArray(error) ? error : error.details?.length ? error.details : [error];
      resolve(
        records.map(({ message, code, sqlstate, sqlState }) => ({
          message,
          number: code,
          state: sqlstate ?? sqlState,
        })),
      );
    });
  });
}
