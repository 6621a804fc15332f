import { existsSync } from 'node:fs';
import { basename, extname } from 'node:path';
import {
  buildLaunch,
  createBuffer,
  findParameter,
  InputError,
  inFlag,
  type Launch,
  type LaunchBuffer,
  packagePath,
  parseValue,
  readModule,
  readSourceText,
} from '../compiler/index.ts';
import { parseSchedule, type RunOptions } from '../simulator/index.ts';
import { mergeFlags, readDirectives } from './directives.ts';
import type { LaunchFlags } from './launch-flags.ts';

export interface Input<Flags> {
  /** The command line's flags over the file's own. */
  flags: Flags;
  launch: Launch;
}

/** A bare name that is no file may be a bundled scenario. */
function locate(file: string): string {
  const scenario = packagePath('scenarios', file);
  return !existsSync(file) && basename(file) === file && existsSync(scenario) ? scenario : file;
}

/** Everything from FILE and the flags to a launch. */
export async function loadInput<Flags extends LaunchFlags>(file: string, given: Flags): Promise<Input<Flags>> {
  const path = locate(file);
  const source = readSourceText(path);
  if (!['.ll', '.llir'].includes(extname(path).toLowerCase()))
    throw new InputError(`${file} is not LLVM IR (.ll or .llir)`);
  const flags = mergeFlags(readDirectives(source), given, path);
  const launch = buildLaunch(readModule(source), { ...flags, args: flags.arg, symbols: flags.symbol });
  if (path !== file) launch.notices.unshift(`There is no file ${file} here, so this is the bundled scenario.`);
  return { flags, launch };
}

/** The name that a run gives the buffer which the user means, by any of its parameter's names. */
export function bufferName({ parameters, arguments: { pointers }, buffers }: Launch, name: string): string {
  if (buffers.some((buffer) => buffer.name === name)) return name;
  const target = pointers.find(({ at }) => at === findParameter(parameters, name)?.offset)?.target;
  return target && 'buffer' in target ? target.buffer.name : name;
}

function expectedBuffers({ flags, launch }: Input<LaunchFlags>): LaunchBuffer[] {
  const checks = new Map(flags.check?.map((check) => [bufferName(launch, check.name), check]));
  return [...checks].map(([name, check]) =>
    inFlag('--check', check, () => {
      const spec = parseValue(check.value);
      if (spec.kind !== 'buffer' && spec.kind !== 'npy')
        throw new InputError('the answer must be a buffer, such as i32[4]:1,2,3,4 or @answer.npy');
      return createBuffer(name, spec, check.directory);
    }),
  );
}

export function simulationOptions(input: Input<LaunchFlags>): RunOptions {
  const { checks, uniform, schedule = 'default', onlyGroup, maxSteps, tolerance } = input.flags;
  return {
    checks: checks && new Set(checks),
    uniform,
    schedule: parseSchedule(schedule),
    onlyGroups: onlyGroup,
    maxSteps,
    tolerance,
    expected: expectedBuffers(input),
  };
}
