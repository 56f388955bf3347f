// Microsoft Entra logins. mssql knows few values of the key `Authentication`, and takes any other for a SQL login. It
// would then send a client secret to the server as a password. So the driver's `authentication` is built here.
import type { config } from 'mssql';
import { UsageError } from '../../core/errors.js';
import type { ConnectionOptions } from './connection-string.js';

type Authentication = config['authentication'];

const METHODS =
  'Sql Password, NTLM, Active Directory Default, Active Directory Managed Identity, ' +
  'Active Directory Service Principal or Active Directory Password';

/** Returns nothing for a SQL or Windows login, which mssql sets up correctly. Throws for options that name no usable login. */
export function entraAuthentication(options: ConnectionOptions): Authentication {
  const method = methodOf(options);
  if (method === 'sqlpassword' || method === 'ntlm') return undefined;
  if (options['integrated security'] === 'true') {
    throw new UsageError('The database has both Integrated Security and the keys of an Entra login. Keep one of them.');
  }
  // ADO.NET puts an application's id in User Id, and its secret in Password.
  const clientId = options['client id'] ?? options['user id'];
  switch (method) {
    case 'token':
      return { type: 'azure-active-directory-access-token', options: { token: required(options.token, 'Token') } };
    case 'activedirectorydefault':
      return { type: 'azure-active-directory-default', options: { clientId } };
    case 'activedirectorymanagedidentity':
    case 'activedirectorymsi':
      return { type: 'azure-active-directory-msi-vm', options: { clientId } };
    case 'activedirectoryserviceprincipal':
      return {
        type: 'azure-active-directory-service-principal-secret',
        options: {
          clientId: required(clientId, 'Client Id'),
          clientSecret: required(options['client secret'] ?? options.password, 'Client Secret'),
          tenantId: required(options['tenant id'], 'Tenant Id'),
        },
      };
    case 'activedirectorypassword':
      return {
        type: 'azure-active-directory-password',
        options: {
          userName: required(options['user id'], 'User Id'),
          password: required(options.password, 'Password'),
          clientId: required(options['client id'], 'Client Id'),
          tenantId: options['tenant id'] ?? 'organizations',
        },
      };
    default:
      throw new UsageError(`The database's "authentication" must be one of: ${METHODS}.`);
  }
}

/** The key's value in lower case without spaces, since ODBC and JDBC spell it without them. */
function methodOf(options: ConnectionOptions): string {
  const given = options.authentication?.toLowerCase().replace(/[\s_-]/g, '');
  // mssql uses "Active Directory Integrated" for any Entra login, and tells them apart by the other keys.
  if (given !== undefined && given !== 'activedirectoryintegrated') return given;
  if (options.token) return 'token';
  if (options['client secret'] || (options['tenant id'] && !given)) return 'activedirectoryserviceprincipal';
  if (options['msi endpoint']) return 'activedirectorymanagedidentity';
  return given ? 'activedirectorydefault' : 'sqlpassword';
}

function required(value: string | undefined, key: string): string {
  if (value === undefined)
    throw new UsageError(`This kind of Entra login needs the key ${key} in the connection string.`);
  return value;
}
