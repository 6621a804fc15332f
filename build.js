// Bundles gpudbg into dist/. cli/launcher.ts explains why `run` is built twice.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const common = { bundle: true, packages: 'external', platform: 'node', target: 'node20', logLevel: 'warning' };

// NAME.entry.ts is the main file of a child process or worker, and becomes dist/NAME.js.
const extraEntries = ['cli', 'compiler', 'simulator', 'hw-bridge'].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.entry.ts'))
    .map((name) => [basename(name, '.entry.ts'), join(folder, name)]),
);

function writeCodeCache(filename) {
  // Compile every function now. The flag must be back before the cache is made, or V8 would later reject it.
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(filename, 'utf8'), { filename });
  setFlagsFromString('--lazy');
  writeFileSync(`${filename}.cache`, script.createCachedData());
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: { gpudbg: 'cli/gpudbg.ts', ...Object.fromEntries(extraEntries) },
    outdir: 'dist',
    splitting: true,
    format: 'esm',
  }),
  build({ ...common, entryPoints: ['cli/launcher.ts'], outfile: 'dist/launcher.cjs', format: 'cjs' }),
  build({
    ...common,
    entryPoints: ['cli/run-only.ts'],
    outfile: 'dist/run-only.script',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'scriptUrl' },
    banner: { js: '(function (require, scriptUrl) { "use strict";' },
    footer: { js: '})' },
  }),
]);
writeCodeCache('dist/run-only.script');
chmodSync('dist/launcher.cjs', 0o755);
