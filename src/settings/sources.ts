import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../core/errors.js';
import { isSamePath, isWithin } from '../core/files.js';
import type { Source } from '../source/input.js';
import type { Options } from './schema.js';

export interface SourceSettings {
  sources: Source[];
  /** Absolute. No file in it is ever retired, even when `retirement` is something else. */
  archive: string | undefined;
  /** What happens to the files of each source whose `retire` is set. */
  retirement: 'archive' | 'delete' | undefined;
}

function retirementOf(options: Options, where: string): SourceSettings['retirement'] {
  if (options.delete && options.archive) throw new UsageError(`${where} archive and delete. Choose one.`);
  if (options.delete) return 'delete';
  return options.archive ? 'archive' : undefined;
}

/** Paths that are given replace the file's sources. `folder` is the settings file's. */
export function resolveSources(given: Options, file: Options, folder: string): SourceSettings {
  const listed = (file.sources ?? []).map((source) => ({ ...source, path: resolve(folder, source.path) }));
  const paths = (given.sources ?? []).map((source) => ({ ...source, path: resolve(source.path) }));
  const named = listed.find(
    ({ server }) => server && given.server && server.toLowerCase() !== given.server.toLowerCase(),
  );
  if (named && paths.length === 0) {
    throw new UsageError(`--server contradicts the settings file, where ${named.path} is from ${named.server}.`);
  }

  const byFlag = retirementOf(given, 'The options say both');
  const byFile = retirementOf(
    { ...file, delete: given.delete === false ? false : file.delete },
    'The settings say both',
  );
  // A folder above the file's sources must not take their servers' names from them.
  const within = listed.filter(
    ({ path, server, host }) =>
      (server ?? host) &&
      paths.some((up) => !(up.server ?? given.server) && !isSamePath(up.path, path) && isWithin(path, up.path)) &&
      existsSync(path),
  );
  const sources = (paths.length > 0 ? [...paths, ...within] : listed).map(({ path, server, iis, host }) => {
    const around = listed.filter((source) => isWithin(path, source.path)).sort((a, b) => b.path.length - a.path.length);
    const [own] = around;
    return {
      path,
      server: server ?? given.server ?? own?.server ?? file.server,
      iis: (given.iis ?? iis ?? around.find((source) => source.iis !== undefined)?.iis ?? file.iis) || undefined,
      host: host ?? given.host ?? around.find((source) => source.host)?.host ?? file.host,
      // A settings file that deletes must not reach a folder that someone loads by hand with it.
      retire:
        byFlag !== undefined ||
        (byFile !== undefined &&
          own !== undefined &&
          isSamePath(own.path, path) &&
          (paths.length === 0 || paths.some((named) => isSamePath(named.path, path)))),
    };
  });
  const archive = given.archive ? resolve(given.archive) : file.archive && resolve(folder, file.archive);
  return { sources, archive, retirement: byFlag ?? byFile };
}

/** A file's `archive` and `delete` reach all of its sources, so they are written only where they do so now. */
export function writtenSources({
  sources,
  archive,
  retirement,
}: SourceSettings): Pick<Options, 'sources' | 'archive' | 'delete'> {
  const forAll = sources.every(({ retire }) => retire) ? retirement : undefined;
  return {
    sources: sources.map(({ path, server, iis, host }) => ({ path, server, iis, host })),
    archive: forAll === 'archive' ? archive : undefined,
    delete: forAll === 'delete' || undefined,
  };
}
