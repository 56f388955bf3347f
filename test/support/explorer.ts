import { once } from 'node:events';
import { start } from './cli.js';

/** The real executable, once it has printed its address. */
export async function runExplorer(args, options = {}) {
  const { child, output, done } = start(['explore', ...args], options);
  await Promise.race([once(child.stdout, 'data'), done.then(({ stderr }) => Promise.reject(new Error(stderr)))]);
  const [address] = output.stdout.split('\n');
  const get = (path, query = {}) => fetch(`${address}${path}?${new URLSearchParams(query)}`);
  return {
    address,
    get,
    async ask(path, query = {}) {
      const response = await get(path, query);
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    stop() {
      child.kill();
      return done;
    },
  };
}
