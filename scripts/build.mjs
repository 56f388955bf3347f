import { spawnSync } from 'node:child_process';
import { copyFileSync, rmSync } from 'node:fs';
import { bundle, bundleExecutable } from './bundle.mjs';

function node(args, stdout = 'inherit') {
  if (spawnSync(process.execPath, args, { stdio: ['ignore', stdout, 'inherit'] }).status !== 0) process.exit(1);
}

rmSync('dist', { recursive: true, force: true });
// The report's script runs in a browser, so it is a project of its own.
for (const project of ['.', 'src/report/page']) node(['node_modules/typescript/bin/tsc', '--project', project]);
copyFileSync('src/report/page/style.css', 'dist/report/page/style.css');

const { openDuckDb, templatePath } = await import('../dist/store/duckdb/open.js');
const template = await openDuckDb(templatePath(), 'create');
await template.upgrade();
await template.checkpoint();
await template.close();

await bundle();
node(['scripts/warm-up.mjs'], 'ignore');
await bundleExecutable();
