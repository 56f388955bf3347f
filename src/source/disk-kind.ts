// Whether a path is on this machine or across a network. The answer decides only how calls are made, never which.
import { readFileSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import { errorCode } from '../core/errors.js';

const DISK = /^\/dev\/(?!fuse$)/;
/** Types that are on this machine though no device is named. */
const LOCAL_TYPE = /^(tmpfs|ramfs|rootfs|overlay|zfs|nsfs|rpc_pipefs)$/;
const KERNEL_FOLDER = /^\/(proc|sys|dev)(\/|$)/;

/** The folders at which Linux has mounted what may be a share. Nothing where the system keeps no such list. */
export function shareMounts(): string[] | undefined {
  if (process.platform !== 'linux') return undefined;
  let table: string;
  try {
    // The kernel answers this from memory, so it can't hang.
    table = readFileSync('/proc/self/mounts', 'utf8');
  } catch {
    return undefined;
  }
  return table.split('\n').flatMap((line) => {
    const [device, folder, type] = line.split(' ');
    if (!folder || DISK.test(device) || LOCAL_TYPE.test(type) || KERNEL_FOLDER.test(folder)) return [];
    return folder.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  });
}

/** `path` is absolute, and need not exist. A mapped drive's real path names its share, unless that is down. */
export async function mayBeWindowsShare(path: string): Promise<boolean> {
  if (path.startsWith('\\\\')) return true;
  try {
    return (await realpath(path)).startsWith('\\\\');
  } catch (error) {
    return errorCode(error) !== 'ENOENT' || dirname(path) === path || mayBeWindowsShare(dirname(path));
  }
}
