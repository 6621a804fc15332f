import { InputError, type Launch, type LaunchBuffer, type Run } from '../compiler/index.ts';
import { WrongResult } from './checks/wrong-result.ts';
import type { Machine } from './machine/machine.ts';
import { Simulation, type SimulationOptions } from './simulation.ts';

export interface RunOptions extends SimulationOptions {
  /** The right answers, named as the buffers are. */
  expected?: LaunchBuffer[];
  tolerance?: number;
  /** Called every few milliseconds with the workgroups that have ended and their total. */
  onProgress?(done: number, total: number): void;
}

const STEPS_BETWEEN_PROGRESS = 200_000;

function runToEnd(machine: Machine, { onProgress }: RunOptions): void {
  const { state, scheduler, launch } = machine;
  while (!state.isFinished) {
    machine.advance({ at: state.time + STEPS_BETWEEN_PROGRESS });
    onProgress?.(
      state.launchIndex * scheduler.groupCount + state.admitted - state.residents.length,
      launch.repeat * scheduler.groupCount,
    );
  }
}

function findWrongResults(simulation: Simulation, { expected = [], tolerance }: RunOptions): WrongResult[] {
  const outputs = simulation.outputs();
  return expected.flatMap((answer) => {
    const output = outputs.find(({ buffer }) => buffer.name === answer.name);
    if (!output)
      throw new InputError(
        `--check ${answer.name}: there is no such buffer; the launch has ${outputs.map(({ buffer }) => buffer.name).join(', ') || 'none'}`,
      );
    return WrongResult.find(output.buffer, output.allocation, answer, tolerance) ?? [];
  });
}

/** Runs a launch to its end. Details that are too costly to keep on every run come from running it a second time. */
export function simulate(launch: Launch, options: RunOptions = {}): Run {
  const started = performance.now();
  const simulation = new Simulation(launch, options);
  let machine = simulation.start();
  runToEnd(machine, options);
  const wrongResults = findWrongResults(simulation, options);
  if (wrongResults.length > 0) {
    machine = simulation.start();
    machine.observers.push(...wrongResults);
    for (const { allocation } of wrongResults) machine.observeAllocation(allocation);
    runToEnd(machine, options);
  }
  const { stdout, threadInstructions, time } = machine.state;
  return {
    backend: 'sim',
    buffers: simulation.outputs().map(({ buffer }) => buffer),
    stdout,
    findings: [...machine.findings.all, ...wrongResults.map((wrong) => wrong.toFinding())].sort(
      (a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'),
    ),
    timing: null,
    stats: { threadInstructions, waveInstructions: time, simulateMs: performance.now() - started },
  };
}
