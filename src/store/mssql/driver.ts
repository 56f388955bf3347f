import { createRequire } from 'node:module';
import type * as Mssql from 'mssql';
import type * as Tedious from 'tedious';
import { LONGEST_TIMER } from '../../core/clock.js';
import { EtlError, errorCode } from '../../core/errors.js';
import { entraAuthentication } from './authentication.js';
import type { ConnectionOptions } from './connection-string.js';
import type { OdbcModule } from './odbc.js';

export type Driver = typeof Mssql;

const require = createRequire(import.meta.url);

/** The driver's default of 15 seconds would cut off a report, or a batch that is waiting for a backup. */
const REQUEST_MILLISECONDS = 3_600_000;
const LOGIN_MILLISECONDS = 15_000;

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
      'Integrated Security needs the package msnodesqlv8. ' +
        'After an install with npm, run "npm install -g msnodesqlv8". ' +
        'For the portable zip, see docs/reference/install.md in its folder app. ' +
        'Without the package, a Windows login works as User Id=DOMAIN\\name with its Password.',
    );
  }
}

/** Call it after `loadDriver`, which checks that the package is installed. */
export function loadOdbc(): OdbcModule {
  return require('msnodesqlv8');
}

/** False where npm has given mssql another version of tedious than the one that package.json names. */
export function isOurTedious(connection: object): connection is Tedious.Connection {
  return connection instanceof (require('tedious') as typeof Tedious).Connection;
}

/** For a pool of one connection, which is encrypted and checks the certificate unless the user says otherwise. */
export function poolConfig(driver: Driver, options: ConnectionOptions): Mssql.config {
  const { password, ...rest } = options;
  const text = Object.entries(rest).flatMap(([key, value]) =>
    value ? [`${key}="${value.replaceAll('"', '""')}"`] : [],
  );
  const parsed = driver.ConnectionPool.parseConnectionString(text.join(';')) as Mssql.config;
  const server = options['data source'] ?? '';
  // In ADO.NET, 0 means no limit. tedious would give up at once.
  const connectionTimeout = Math.min((parsed.connectionTimeout ?? LOGIN_MILLISECONDS) || Infinity, LONGEST_TIMER);
  const authentication = entraAuthentication(options);
  return {
    ...parsed,
    password,
    authentication,
    connectionTimeout,
    requestTimeout: parsed.requestTimeout ?? REQUEST_MILLISECONDS,
    validateConnection: false,
    // The pool's own limits of 30 seconds would cut a longer Connection Timeout short.
    pool: { min: 0, max: 1, acquireTimeoutMillis: LONGEST_TIMER, createTimeoutMillis: LONGEST_TIMER },
    options: {
      ...parsed.options,
      // A port needs no SQL Server Browser, and the driver would drop it in favour of the instance.
      instanceName: server.includes(',') ? undefined : parsed.options?.instanceName,
      appName: options['application name'] ?? 'moss-etl',
      serverName: options['host name in certificate'],
      // ADO.NET's default. tedious uses it before the server has agreed, which only a login with a long token would notice.
      packetSize: parsed.options?.packetSize ?? (authentication ? undefined : 8000),
      useUTC: true,
      // `--wait` decides how long to try.
      maxRetriesOnTransientErrors: 0,
    },
  };
}
