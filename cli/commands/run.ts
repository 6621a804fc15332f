import type { Command } from 'commander';
import { type Assignment, encodeNpy, InputError, type Launch, type Run, type RunBuffer } from '../../compiler/index.ts';
import { simulate } from '../../simulator/index.ts';
import { EXIT_STATUS } from '../failure.ts';
import { bufferName, type Input, loadInput, simulationOptions } from '../input.ts';
import { type LaunchFlags, launchOptions, parseAssignment, repeatable } from '../launch-flags.ts';
import { writeFileAtomically } from '../output-files.ts';
import { jsonReport } from '../report/json.ts';
import { textReport } from '../report/text.ts';
import { coloursFor, ProgressBar } from '../terminal.ts';
import { judge } from '../verdict.ts';

interface RunFlags extends LaunchFlags {
  save?: Assignment[];
  json?: boolean;
}

function findBuffer(launch: Launch, { buffers }: Run, flag: string, name: string): RunBuffer {
  const buffer = buffers.find((candidate) => candidate.name === bufferName(launch, name));
  if (buffer) return buffer;
  throw new InputError(
    `${flag} ${name}: there is no such buffer; the launch has ${buffers.map((known) => known.name).join(', ') || 'none'}`,
  );
}

function simulateWithProgress(input: Input<RunFlags>): Run {
  const progress = new ProgressBar('workgroups');
  try {
    return simulate(input.launch, { ...simulationOptions(input), onProgress: progress.update });
  } finally {
    progress.clear();
  }
}

async function runCommand(file: string, given: RunFlags): Promise<void> {
  const input = await loadInput(file, given);
  const { launch, flags } = input;
  const run = simulateWithProgress(input);
  const buffers =
    flags.print?.map((name) => findBuffer(launch, run, '--print', name)) ??
    run.buffers.filter(({ written }) => written);
  const verdict = judge(run.findings, flags);
  process.exitCode = verdict.passed ? EXIT_STATUS.clean : EXIT_STATUS.found;
  const whole = flags.print !== undefined;
  process.stdout.write(
    flags.json
      ? `${JSON.stringify(jsonReport(launch, run, buffers))}\n`
      : textReport(launch, run, { buffers, whole }, verdict, coloursFor(process.stdout)),
  );
  for (const { name, value: path } of flags.save ?? []) {
    const buffer = findBuffer(launch, run, '--save', name);
    writeFileAtomically(path, path.toLowerCase().endsWith('.npy') ? encodeNpy(buffer) : buffer.bytes);
  }
}

export function addRunCommand(program: Command): void {
  const command = program
    .command('run')
    .description('simulate one launch with every check on')
    .argument('<file>', 'LLVM IR, or the name of a bundled scenario');
  for (const option of launchOptions()) command.addOption(option);
  command
    .optionsGroup('Output:')
    .option(
      '--save <name=file>',
      'write a buffer as .npy, or else as raw bytes (repeatable)',
      repeatable(parseAssignment),
    )
    .option('--json', 'print the report as JSON')
    .action(runCommand);
}
