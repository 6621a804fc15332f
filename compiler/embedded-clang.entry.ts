// The child process that runs the embedded clang: a serialised ClangJob comes in, and a ClangResult goes out as JSON.
import { buffer } from 'node:stream/consumers';
import { deserialize } from 'node:v8';
import type { ClangJob } from './frontend/clang.ts';
import { runEmbeddedJob } from './frontend/embedded-job.ts';

try {
  const result = await runEmbeddedJob(deserialize(await buffer(process.stdin)) as ClangJob);
  // Exiting spares us the wait for WebAssembly that is still being optimised in the background.
  process.stdout.write(JSON.stringify(result), () => process.exit(0));
} catch (error) {
  process.stderr.write(`${error instanceof Error ? error.message : error}\n`, () => process.exit(1));
}
