import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
// The report's script runs in a browser, so it is a project of its own.
for (const project of ['.', 'src/report/page']) {
  const tsc = ['node_modules/typescript/bin/tsc', '--project', project];
  if (spawnSync(process.execPath, tsc, { stdio: 'inherit' }).status !== 0) process.exit(1);
}
copyFileSync('src/report/page/style.css', 'dist/report/page/style.css');
chmodSync('dist/cli/main.js', 0o755);
