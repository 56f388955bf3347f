// Writes a zip that runs with no install and no network: the built package, its dependencies, Node.js and a launcher.
//
// It is for the platform that this runs on. To make it for another, name that platform and its Node.js:
//   npm run portable -- --os win32 --cpu x64 --node path/to/node.exe
import { execSync } from 'node:child_process';
import {
  cpSync,
  createWriteStream,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { Writable } from 'node:stream';
import { parseArgs } from 'node:util';
import { Uint8ArrayReader, ZipWriter } from '@zip.js/zip.js';

const { os, cpu, node, licence } = parseArgs({
  options: {
    os: { type: 'string', default: process.platform },
    cpu: { type: 'string', default: process.arch },
    node: { type: 'string' },
    licence: { type: 'string' },
  },
}).values;
const { version, files } = JSON.parse(readFileSync('package.json', 'utf8'));
const name = `moss-etl-${version}-${os}-${cpu}`;

const LAUNCHER =
  os === 'win32'
    ? ['moss-etl.cmd', '@"%~dp0node.exe" "%~dp0app\\dist\\cli\\main.js" %*\r\n']
    : [
        'moss-etl',
        '#!/bin/sh\nhere=$(dirname "$(realpath "$0")")\nexec "$here/node" "$here/app/dist/cli/main.js" "$@"\n',
      ];
/** Nothing reads these at run time, and they are half of the files. */
const UNUSED = /\.(map|d\.[cm]?ts)$/;

function refuse(message) {
  console.error(message);
  process.exit(1);
}

function findNode() {
  if (node) return realpathSync(node);
  if (os !== process.platform || cpu !== process.arch) refuse(`Name Node.js for ${os} on ${cpu} with --node.`);
  if (
    Object.entries(process.config.variables).some(([key, value]) => key.startsWith('node_shared') && value === true)
  ) {
    refuse("This Node.js needs its system's libraries. Name a build from nodejs.org with --node.");
  }
  return realpathSync(process.execPath);
}

function findLicence(executable) {
  const places = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE', '../share/doc/nodejs/copyright'];
  return (
    licence ??
    places.map((place) => join(dirname(executable), place)).find(existsSync) ??
    refuse("Node.js's licence must go with it, and was not found beside it. Name that file with --licence.")
  );
}

function install(app) {
  for (const path of [...files, 'package.json', 'package-lock.json', 'README.md', 'LICENSE']) {
    cpSync(path, join(app, path), { recursive: true });
  }
  const env = { ...process.env, npm_config_os: os, npm_config_cpu: cpu };
  execSync('npm ci --omit=dev --ignore-scripts --no-bin-links --no-audit --no-fund', {
    cwd: app,
    env,
    stdio: 'inherit',
  });
}

const executable = findNode();
const nodeLicence = findLicence(executable);
const app = mkdtempSync(join(tmpdir(), 'moss-etl-portable-'));
try {
  install(app);
  const zip = new ZipWriter(Writable.toWeb(createWriteStream(`${name}.zip`)), { useWebWorkers: false });
  const add = (path, bytes, options) =>
    zip.add(`${name}/${path}`, new Uint8ArrayReader(new Uint8Array(bytes)), options);
  await add(LAUNCHER[0], Buffer.from(LAUNCHER[1]), { executable: true });
  await add(os === 'win32' ? 'node.exe' : 'node', readFileSync(executable), { executable: true });
  await add('LICENSE-node.txt', readFileSync(nodeLicence));
  for (const entry of readdirSync(app, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || UNUSED.test(entry.name)) continue;
    const path = join(entry.parentPath, entry.name);
    await add(`app/${relative(app, path).replaceAll('\\', '/')}`, readFileSync(path));
  }
  await zip.close();
  console.log(`Wrote ${name}.zip`);
} finally {
  rmSync(app, { recursive: true, force: true });
}
