import { createRequire } from 'node:module';
import type * as Mssql from 'mssql';
import { EtlError, errorCode } from '../../core/errors.js';
import type { ConnectionOptions } from './connection-string.js';

export type Driver = typeof Mssql;

const require = createRequire(import.meta.url);

/** The driver's default of 15 seconds would cut off a report, or a batch that is waiting for a backup. */
const REQUEST_MILLISECONDS = 3_600_000;
const ODBC_DRIVER = 'ODBC Driver 17 for SQL Server';

/** Only ODBC can log in as the account that the process runs under. */
export function usesOdbc(options: ConnectionOptions): boolean {
  return options['integrated security'] === 'true';
}

export function loadDriver(options: ConnectionOptions): Driver {
  if (!usesOdbc(options)) return require('mssql');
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
export function poolConfig(driver: Driver, options: ConnectionOptions): Mssql.config {
  const { password, ...rest } = options;
  const text = Object.entries(rest).flatMap(([key, value]) =>
    value ? [`${key}="${value.replaceAll('"', '""')}"`] : [],
  );
  const parsed = driver.ConnectionPool.parseConnectionString(text.join(';')) as Mssql.config;
  const server = options['data source'] ?? '';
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
      appName: options['application name'] ?? 'moss-etl',
      serverName: options['host name in certificate'],
      useUTC: true,
      // `--wait` decides how long to try.
      maxRetriesOnTransientErrors: 0,
    },
  };
  return usesOdbc(options) ? ({ ...config, connectionString: odbcString(options) } as Mssql.config) : config;
}

/** The string that `mssql` would build leaves encryption off, and has no place for the certificate's keys. */
export function odbcString(options: ConnectionOptions): string {
  const word = (value: string | undefined): string | undefined => ({ true: 'yes', false: 'no' })[value ?? ''] ?? value;
  const braced = (value: string | undefined): string | undefined => value && `{${value.replaceAll('}', '}}')}}`;
  const pairs = {
    Driver: braced(options.driver ?? ODBC_DRIVER),
    Server: braced(options['data source']),
    Database: braced(options['initial catalog']),
    Trusted_Connection: 'yes',
    Encrypt: word(options.encrypt ?? 'true'),
    TrustServerCertificate: word(options.trustservercertificate),
    HostNameInCertificate: braced(options['host name in certificate']),
    MultiSubnetFailover: word(options.multisubnetfailover),
    ApplicationIntent: braced(options.applicationintent),
    APP: braced(options['application name'] ?? 'moss-etl'),
  };
  return Object.entries(pairs)
    .flatMap(([key, value]) => (value ? [`${key}=${value}`] : []))
    .join(';');
}
