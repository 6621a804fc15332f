// Bundles the executable. One file loads much faster than a tree of modules, and dynamic imports stay lazy chunks.
import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { gpudbg: 'cli/gpudbg.ts' },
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
