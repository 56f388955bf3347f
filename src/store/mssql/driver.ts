import { createRequire } from 'node:module';
import type * as Mssql from 'mssql';
import { EtlError, errorCode } from '../../core/errors.js';
import type { Connection } from './connection-string.js';

export type Driver = typeof Mssql;

const require = createRequire(import.meta.url);

/** The driver's own 15 seconds would end a report, or a batch that waits for a backup. */
const REQUEST_MILLISECONDS = 3_600_000;
const ODBC_DRIVER = 'ODBC Driver 17 for SQL Server';

/** Only ODBC can log in as the account that the process runs under. */
export function usesOdbc(connection: Connection): boolean {
  return connection['integrated security'] === 'true';
}

export function loadDriver(connection: Connection): Driver {
  if (!usesOdbc(connection)) return require('mssql');
  try {
    return require('mssql/msnodesqlv8');
  } catch (error) {
    if (errorCode(error) !== 'MODULE_NOT_FOUND') throw error;
    throw new EtlError(
      'Integrated Security needs the package msnodesqlv8: install it beside moss-etl ("npm install -g msnodesqlv8"). ' +
        'Without it, a Windows login works as User Id=DOMAIN\\name with its Password.',
    );
  }
}

/** For a pool of one connection, which is encrypted and checks the certificate unless the user says otherwise. */
export function poolConfig(driver: Driver, connection: Connection): Mssql.config {
  const { password, ...rest } = connection;
  const text = Object.entries(rest).flatMap(([key, value]) =>
    value ? [`${key}="${value.replaceAll('"', '""')}"`] : [],
  );
  const parsed = driver.ConnectionPool.parseConnectionString(text.join(';')) as Mssql.config;
  const server = connection['data source'] ?? '';
  const config = {
    ...parsed,
    password,
    requestTimeout: parsed.requestTimeout ?? REQUEST_MILLISECONDS,
    validateConnection: false,
    pool: { min: 0, max: 1 },
    options: {
      ...parsed.options,
      // A port needs no SQL Server Browser, and the driver would drop it in favour of the instance.
      instanceName: server.includes(',') ? undefined : parsed.options?.instanceName,
      appName: connection['application name'] ?? 'moss-etl',
      serverName: connection['host name in certificate'],
      useUTC: true,
      // `--wait` decides how long to try.
      maxRetriesOnTransientErrors: 0,
    },
  };
  return usesOdbc(connection) ? ({ ...config, connectionString: odbcString(connection) } as Mssql.config) : config;
}

/** The string that `mssql` would build leaves encryption off, and has no place for the certificate's keys. */
export function odbcString(connection: Connection): string {
  const word = (value: string | undefined): string | undefined => ({ true: 'yes', false: 'no' })[value ?? ''] ?? value;
  const braced = (value: string | undefined): string | undefined => value && `{${value.replaceAll('}', '}}')}}`;
  const pairs = {
    Driver: braced(connection.driver ?? ODBC_DRIVER),
    Server: braced(connection['data source']),
    Database: braced(connection['initial catalog']),
    Trusted_Connection: 'yes',
    Encrypt: word(connection.encrypt ?? 'true'),
    TrustServerCertificate: word(connection.trustservercertificate),
    HostNameInCertificate: braced(connection['host name in certificate']),
    MultiSubnetFailover: word(connection.multisubnetfailover),
    ApplicationIntent: braced(connection.applicationintent),
    APP: braced(connection['application name'] ?? 'moss-etl'),
  };
  return Object.entries(pairs)
    .flatMap(([key, value]) => (value ? [`${key}=${value}`] : []))
    .join(';');
}
