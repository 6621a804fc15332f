#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packagePath } from '../compiler/index.ts';
import { addCompareCommand } from './commands/compare.ts';
import { addCompileCommand } from './commands/compile.ts';
import { addDebugCommand } from './commands/debug.ts';
import { addDevicesCommand } from './commands/devices.ts';
import { addExecCommand } from './commands/exec.ts';
import { addExploreCommand } from './commands/explore.ts';
import { addInspectCommand } from './commands/inspect.ts';
import { addProfileCommand } from './commands/profile.ts';
import { addRunCommand } from './commands/run.ts';
import { addScenariosCommand } from './commands/scenarios.ts';
import { reportFailure } from './failure.ts';
import { printable } from './terminal.ts';

const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string };
const program = new Command('gpudbg')
  .description('A debugger and simulator for HIP, CUDA and OpenCL kernels and AMDGPU IR.')
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (text, write) => write(printable(text)) });

addRunCommand(program);
addDebugCommand(program);
addCompareCommand(program);
addExploreCommand(program);
addProfileCommand(program);
addExecCommand(program);
addCompileCommand(program);
addInspectCommand(program);
addScenariosCommand(program);
addDevicesCommand(program);

// A reader such as `head` may stop early, which is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : reportFailure(error)),
);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
