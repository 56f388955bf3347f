// What a person would do without support for zips: `unzip`, and then a load of the unpacked tree.
import { execFileSync } from 'node:child_process';

const [zip, folder, db] = process.argv.slice(2);
execFileSync('unzip', ['-q', zip, '-d', folder]);
process.argv.splice(2, Infinity, 'load', folder, '--db', db, '--json');
await import(new URL('../../dist/cli/main.js', import.meta.url).href);
