import { spawn } from 'node:child_process';
import { join } from 'node:path';

function opener(): string[] {
  if (process.platform === 'darwin') return ['open'];
  if (process.platform !== 'win32') return ['xdg-open'];
  // By its full path, since Windows would look in the current folder first.
  return [join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'rundll32.exe'), 'url.dll,FileProtocolHandler'];
}

/** Opens the user's browser, which may outlive this process. */
export function openBrowser(address: string, onFailure: () => void): void {
  const [program, ...args] = opener();
  spawn(program, [...args, address], { stdio: 'ignore', detached: true })
    .on('error', onFailure)
    .on('exit', (status) => status !== 0 && onFailure())
    .unref();
}
