import { type Dim3, indexOfPoint, pointAt, volumeOf } from '../../compiler/index.ts';

export interface Sample {
  /** By index in the grid. */
  timed: Set<number>;
  /** Neighbours that run before a timed workgroup, and are watched only for what they leave in the caches. */
  warming: Set<number>;
}

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
/** Neighbouring workgroups share lines in runs of 2 or 4, so the sample must not favour one place in such a run. */
const RUN = 4;

/** Workgroups spread over the grid without a period, so that no pattern in the kernel lines up with them. */
export function chooseSample(grid: Dim3, count: number, warming?: { dies: number }): Sample {
  const groups = volumeOf(grid);
  const sample: Sample = { timed: new Set(), warming: new Set() };
  // The first workgroup always has work to do, but it is the only one that finds the caches empty.
  for (let turn = warming ? 1 : 0; sample.timed.size < Math.min(count, groups); turn++) {
    const near = Math.floor((((turn * GOLDEN_RATIO) % 1) * groups) / RUN) * RUN;
    let index = (near + (turn % RUN)) % groups;
    while (sample.timed.has(index)) index = (index + 1) % groups;
    sample.timed.add(index);
  }
  if (!warming) return sample;
  const steps: Dim3[] = [
    [-1, 0, 0],
    [-warming.dies, 0, 0],
    [0, -1, 0],
    [0, 0, -1],
    [0, 1, -1],
  ];
  for (const index of sample.timed) {
    for (const step of steps) {
      const point = pointAt(grid, index).map((at, axis) => at + step[axis]!) as Dim3;
      const neighbour = indexOfPoint(grid, point);
      if (point.every((at, axis) => at >= 0 && at < grid[axis]!) && !sample.timed.has(neighbour))
        sample.warming.add(neighbour);
    }
  }
  return sample;
}
