import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { readConnection } from '../../src/store/mssql/connection-string.js';

/**
 * A TCP proxy in front of the test server. `db` is the connection string that goes through it. Set `onData` to see
 * each piece before it is passed on: when it gives true, that piece is dropped and the connection is cut.
 */
export async function proxyFor(db) {
  const [host, port = 1433] = readConnection(db)['data source'].replace(/^tcp:/i, '').split(',');
  const sockets = new Set();
  const proxy = {
    db: '',
    cuts: 0,
    down: false,
    bytesFromServer: 0,
    onData: (_from, _bytes) => false,
    cut() {
      proxy.cuts++;
      for (const socket of sockets) socket.destroy();
    },
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (proxy.down) return client.destroy();
    const upstream = connect({ host, port: Number(port), noDelay: true });
    for (const [name, from, to] of [
      ['client', client, upstream],
      ['server', upstream, client],
    ]) {
      sockets.add(from);
      from.on('error', () => undefined);
      from.on('close', () => {
        sockets.delete(from);
        to.destroy();
      });
      to.on('drain', () => from.resume());
      from.on('data', (bytes) => {
        if (name === 'server') proxy.bytesFromServer += bytes.length;
        if (proxy.onData(name, bytes)) proxy.cut();
        else if (!to.write(bytes)) from.pause();
      });
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  proxy.db = `${db};Server=localhost,${server.address().port}`;
  return proxy;
}
