import { type Finding, InputError, type Launch, type Timing } from '../../compiler/index.ts';
import { DEFAULT_STEP_LIMIT } from '../scheduling/scheduler.ts';
import { type RunOptions, runGradually } from '../simulate.ts';
import { Simulation } from '../simulation.ts';
import type { Task } from './timeline.ts';

/** Most launches end within this many steps. Of a longer one, only the part that the session has reached is checked. */
const FIRST_HORIZON = 10_000_000;
const GROWTH = 8;

/** When a finding shows: at the later of its sites. */
export const timeOfFinding = ({ sites }: Finding): number => Math.max(...sites.map(({ time }) => time));

export const showingSite = (finding: Finding): number =>
  finding.sites.findLastIndex(({ time }) => time === timeOfFinding(finding));

/** A session's findings. They come from an ordinary run, which follows the same timeline. */
export class FindingsRun {
  /** In the order in which they became known, so that their numbers stay. */
  readonly known: Finding[] = [];
  /** The time up to which all are known. */
  horizon = -1;
  /** Of the whole run, as `run` prints it. */
  timing: Timing | null = null;
  private work?: Task<void>;

  constructor(
    private readonly launch: Launch,
    private readonly options: RunOptions,
  ) {}

  get isComplete(): boolean {
    return this.horizon === Number.POSITIVE_INFINITY;
  }

  *upTo(time: number): Task<void> {
    while (time > this.horizon) {
      this.work ??= this.run(Math.max(FIRST_HORIZON, GROWTH * this.horizon, time));
      // Work that is interrupted, or was begun in the background, is carried on by the next caller.
      if (this.work.next().done) this.work = undefined;
      else yield;
    }
  }

  private *run(limit: number): Task<void> {
    const isWhole = limit >= (this.options.maxSteps ?? DEFAULT_STEP_LIMIT);
    const options = isWhole ? this.options : { ...this.options, maxSteps: limit };
    const simulation = new Simulation(this.launch, options);
    const run = runGradually(simulation, options);
    try {
      let next = run.next();
      for (; !next.done; next = run.next()) yield;
      const { findings, stats, timing } = next.value;
      const isCutShort = !isWhole && stats!.waveInstructions > limit;
      this.learn(findings.filter(({ kind }) => !isCutShort || (kind !== 'step-limit' && kind !== 'wrong-result')));
      this.horizon = isCutShort ? limit : Number.POSITIVE_INFINITY;
      this.timing = isCutShort ? null : timing;
    } catch (error) {
      // The session meets the same refusal, and reports it at its place.
      if (!(error instanceof InputError) || error.place === undefined) throw error;
      this.learn(simulation.device.runtime.machine.findings.all);
      this.horizon = Number.POSITIVE_INFINITY;
    }
  }

  private learn(findings: Finding[]): void {
    const keyOf = ({ kind, sites, message }: Finding): string =>
      `${kind} ${sites.map(({ file, line }) => `${file}:${line}`).join() || message}`;
    const earlier = this.known.map(keyOf);
    for (const finding of findings) {
      const index = earlier.indexOf(keyOf(finding));
      this.known[index < 0 ? this.known.length : index] = finding;
    }
  }
}
