import type { LaneFunction, Step } from '../lanes/nodes.ts';
import type { Runtime } from '../machine/runtime.ts';
import { compileRegion, type RegionCode, type RegionOptions } from './region.ts';

/** A region is compiled and optimised as a whole, so a hot loop should not wait for much cold code. */
const MAX_REGION_NODES = 2000;
const MAX_REGION_SEGMENTS = 200;

export interface EntryPoint {
  code: RegionCode;
  entry: number;
}

/** A function's WebAssembly, generated piece by piece as execution reaches it. */
export class FunctionCode {
  /** The segments of the region that each step belongs to. */
  private readonly regions: Step[][][] = [];
  private readonly segmentEntries: (EntryPoint | undefined)[] = [];
  private readonly stepEntries: (EntryPoint | undefined)[] = [];

  constructor(
    private readonly runtime: Runtime,
    readonly fn: LaneFunction,
    readonly options: RegionOptions,
  ) {
    let region: Step[][] = [];
    let nodes = 0;
    for (const step of fn.steps) {
      if (step.segment === step.pc) {
        if (nodes > MAX_REGION_NODES || region.length === MAX_REGION_SEGMENTS) [region, nodes] = [[], 0];
        region.push([]);
      }
      region.at(-1)!.push(step);
      nodes += step.nodes.length;
      this.regions.push(region);
    }
  }

  /** Long segments from `pc`, which must start one. */
  segmentAt(pc: number): EntryPoint {
    if (!this.segmentEntries[pc]) {
      const segments = this.regions[pc]!;
      const code = compileRegion(this.runtime, this.fn, segments, this.options);
      for (const [entry, steps] of segments.entries()) this.segmentEntries[steps[0]!.pc] = { code, entry };
    }
    return this.segmentEntries[pc]!;
  }

  /** The same code in segments of one step. Only for a program built for inspection. */
  stepAt(pc: number): EntryPoint {
    if (!this.stepEntries[pc]) {
      const { segment } = this.fn.steps[pc]!;
      const steps = this.regions[pc]!.find((candidate) => candidate[0]!.pc === segment)!;
      const nearby = steps.filter(
        (step) => Math.floor(step.pc / MAX_REGION_SEGMENTS) === Math.floor(pc / MAX_REGION_SEGMENTS),
      );
      const code = compileRegion(
        this.runtime,
        this.fn,
        nearby.map((step) => [step]),
        { waveSize: this.options.waveSize },
      );
      for (const [entry, step] of nearby.entries()) this.stepEntries[step.pc] = { code, entry };
    }
    return this.stepEntries[pc]!;
  }
}
