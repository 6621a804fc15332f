// Bundles the executable. One file loads much faster than a tree of modules, and dynamic imports stay lazy chunks.
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

// NAME.entry.ts is the main file of a child process or worker, and becomes dist/NAME.js.
const extraEntries = ['cli', 'compiler', 'simulator', 'hw-bridge'].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.entry.ts'))
    .map((name) => [basename(name, '.entry.ts'), join(folder, name)]),
);

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { gpudbg: 'cli/gpudbg.ts', ...Object.fromEntries(extraEntries) },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  logLevel: 'warning',
});
chmodSync('dist/gpudbg.js', 0o755);
