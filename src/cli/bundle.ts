// The executable runs program.ts from a bundle, which scripts/bundle.mjs makes. To find, read and compile its several
// hundred modules one by one would take longer than a small load does.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import type * as Program from './program.js';

const BUNDLE = fileURLToPath(new URL('../bundle/program.js', import.meta.url));
/** V8's bytecode for the bundle. It fits only the Node.js that ran the build, so any other compiles the bundle itself. */
const CODE_CACHE = `${BUNDLE}.${process.version}-${process.platform}-${process.arch}.cache`;

export function loadBundle(): typeof Program & { saveCodeCache(): void } {
  const script = new Script(readFileSync(BUNDLE, 'latin1'), {
    filename: BUNDLE,
    cachedData: existsSync(CODE_CACHE) ? readFileSync(CODE_CACHE) : undefined,
  });
  const program = {} as typeof Program;
  script.runInThisContext()(
    program,
    createRequire(BUNDLE),
    (path: string) => new URL(`../${path}`, import.meta.url).href,
    (name: string) => import(name),
  );
  return { ...program, saveCodeCache: () => writeFileSync(CODE_CACHE, script.createCachedData()) };
}
