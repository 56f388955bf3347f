// `--front-ends PATTERN`: each matching folder or zip becomes a source, with its name as its server's.
import { isAbsolute, resolve, sep } from 'node:path';
import { UsageError } from '../core/errors.js';
import { isSamePath, isWithin } from '../core/files.js';
import { isGuidOrDay } from '../model/folder-names.js';
import { type Options, optionsSchema } from './schema.js';
import { type FrontEnd, zippedFrontEnds } from './zipped-front-ends.js';

/** The options with the pattern's folders added to their sources. Relative paths are taken from `folder`. */
export async function withFrontEnds(options: Options, folder: string): Promise<Options> {
  if (options.frontEnds === undefined) return options;
  if (options.server) throw new UsageError('Give either --server or --front-ends, which names each server itself.');
  const { default: glob } = await import('fast-glob');
  const pattern = options.frontEnds.replaceAll(sep, '/').replace(/(?<=.)\/+$/, '');
  const archive = options.archive && resolve(folder, options.archive);
  // In `share/*/Logs` every match is called Logs, so the name is that of the folder which the wildcard stands for.
  const parts = pattern.split('/').reverse();
  const level = Math.max(
    0,
    parts.findIndex((part) => part !== '' && glob.isDynamicPattern(part)),
  );
  const isOutsideArchive = (path: string): boolean => !(archive && isWithin(path, archive));
  const matchesIn = async (cwd: string): Promise<FrontEnd[]> => {
    const found = await glob(pattern, {
      cwd,
      onlyDirectories: true,
      absolute: true,
      caseSensitiveMatch: false,
      suppressErrors: true,
    });
    const folders = found.map((path) => resolve(path)).filter(isOutsideArchive);
    const zipped = level === 0 ? await zippedFrontEnds(glob, pattern, cwd, folders) : [];
    return [
      ...folders.map((path) => ({ path, name: path.split(sep).reverse()[level] })),
      ...zipped.filter(({ path, name }) => isOutsideArchive(path) && isServerName(name)),
    ];
  };

  // In `load share --front-ends "*"` the pattern is meant for the share, not for the current folder.
  const { sources = [] } = options;
  const roots = isAbsolute(pattern) ? [] : sources.map(({ path }) => resolve(folder, path));
  const inSources = (await Promise.all(roots.map(matchesIn))).flat();
  const matches = inSources.length > 0 ? inSources : await matchesIn(resolve(folder));
  if (matches.length === 0) throw new UsageError(`--front-ends ${options.frontEnds} matches no folder.`);

  // A front end is read as the source is that it lies in.
  const holderOf = (path: string): object | undefined =>
    sources.findLast((source) => isWithin(path, resolve(folder, source.path)));
  const frontEnds = matches
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map(({ path, name }) => ({ ...holderOf(path), path, server: serverName(name, path) }));
  const others = sources.filter(({ path }) => !matches.some((match) => isSamePath(match.path, resolve(folder, path))));
  return { ...options, sources: [...others, ...frontEnds] };
}

function isServerName(name: string): boolean {
  return !isGuidOrDay(name) && optionsSchema.shape.server.safeParse(name).success;
}

function serverName(name: string, path: string): string {
  if (isServerName(name)) return name;
  throw new UsageError(
    `--front-ends matches ${path}, and ${name} can't be a front end's name. ` +
      "Give a pattern for the folders that hold the web applications' folders.",
  );
}
