// Writes a zip that runs with no install and no network: the built package, its dependencies, Node.js and a launcher.
//
// It is for the platform that this runs on. To make it for another, name that platform and its Node.js:
//   npm run portable -- --os win32 --cpu x64 --node path/to/node.exe
import { execSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  createWriteStream,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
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
const { version, files, engines } = JSON.parse(readFileSync('package.json', 'utf8'));
const name = `moss-etl-${version}-${os}-${cpu}`;

// For MOSS_ETL_CMD_LINE, see `refuseCutCommand`. Only delayed expansion copies the line without running what is in it,
// and it must be off again before a path or an argument with a ! is read.
const BATCH = String.raw`@setlocal EnableDelayedExpansion
@set "MOSS_ETL_CMD_LINE=!CMDCMDLINE!"
@setlocal DisableDelayedExpansion
@"%~dp0node.exe" "%~dp0app\dist\cli\main.js" %*
`;
const LAUNCHER =
  os === 'win32'
    ? ['moss-etl.cmd', BATCH.replaceAll('\n', '\r\n')]
    : [
        'moss-etl',
        '#!/bin/sh\nhere=$(dirname "$(realpath "$0")")\nexec "$here/node" "$here/app/dist/cli/main.js" "$@"\n',
      ];
/** Nothing reads these at run time, and they are half of the files. */
const UNUSED = /\.(map|d\.[cm]?ts)$/;

const isFile = (path) => statSync(path, { throwIfNoEntry: false })?.isFile();

function refuse(message) {
  console.error(message);
  process.exit(1);
}

/** What a Node.js says of itself, or nothing if this machine can't run it. */
function describeNode(executable) {
  const facts =
    '{ ...process.config.variables, version: process.versions.node, platform: process.platform, arch: process.arch }';
  const { status, stdout } = spawnSync(executable, ['--print', `JSON.stringify(${facts})`], { encoding: 'utf8' });
  return status === 0 && stdout.startsWith('{') ? JSON.parse(stdout) : undefined;
}

/** A wrong Node.js would otherwise show only on the server, where nobody can fetch another. */
function findNode() {
  const isForHere = os === process.platform && cpu === process.arch;
  if (!node && !isForHere) refuse(`Name Node.js for ${os} on ${cpu} with --node.`);
  const executable = node ?? process.execPath;
  const refuseNode = (why) =>
    refuse(
      `${executable} ${why}. Unpack Node.js for ${os} on ${cpu} from nodejs.org, and name its executable with --node.`,
    );
  if (!isFile(executable)) refuseNode('is not a file');
  const real = realpathSync(executable);
  const facts = describeNode(real);
  if (!facts) {
    if (isForHere) refuseNode('does not run');
    if (os === 'win32' && readFileSync(real).toString('latin1', 0, 2) !== 'MZ') refuseNode('is no Windows program');
    return real;
  }
  if (facts.platform !== os || facts.arch !== cpu) refuseNode(`is for ${facts.platform} on ${facts.arch}`);
  const oldest = engines.node.replace('>=', '');
  if (facts.version.localeCompare(oldest, 'en', { numeric: true }) < 0) refuseNode(`is older than ${oldest}`);
  if (Object.entries(facts).some(([key, value]) => key.startsWith('node_shared') && value === true)) {
    refuseNode("needs its system's libraries");
  }
  return real;
}

/** A LICENSE beside a copied Node.js may be another's, such as this project's. */
function findLicence(executable) {
  const places = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE', '../share/doc/nodejs/copyright'];
  const paths = licence ? [licence] : places.map((place) => join(dirname(executable), place));
  return (
    paths.find((path) => isFile(path) && readFileSync(path, 'utf8').includes('Node.js')) ??
    refuse(
      `Node.js's licence must go with it, and ${licence ? `${licence} is not that` : 'was not found beside it'}. ` +
        'It is the file LICENSE in each zip or tar file of nodejs.org. Name it with --licence.',
    )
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
