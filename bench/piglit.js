// Runs piglit's OpenCL execution tests on the simulator: node bench/piglit.js [--help]. See docs/opencl.md.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const bundle = new URL('../dist/bench-piglit.js', import.meta.url);
await build({
  entryPoints: [fileURLToPath(new URL('piglit/main.ts', import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
await import(bundle);
