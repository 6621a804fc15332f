import type { Finding } from '../../compiler/index.ts';
import type { Allocation } from '../machine/allocations.ts';
import type { Task, Timeline } from './timeline.ts';

export interface RacingCells {
  allocation: Allocation;
  /** Of the elements, in bytes. */
  offsets: Set<number>;
  /** The workgroup, for LDS. */
  group?: number;
}

/** For each element, the work-items that touch it. */
type Touches = Map<number, string[]>;

/** The elements at which the two instructions of a race meet, found by running each of them again. */
export function* findRacingCells(timeline: Timeline, { sites }: Finding): Task<RacingCells | undefined> {
  const now = timeline.time;
  const sides: Touches[] = [];
  let cells: RacingCells | undefined;
  for (const { time } of sites) {
    const touches: Touches = new Map();
    sides.push(touches);
    yield* timeline.seek(time);
    yield* timeline.preview((access) => {
      const { allocation, at, machine } = access;
      const { group, index } = machine.wave;
      if (allocation.kind !== 'lds' && allocation.kind !== 'global') return;
      cells ??= { allocation, offsets: new Set(), group: allocation.kind === 'lds' ? group.index : undefined };
      for (const lane of allocation === cells.allocation ? access.lanes : []) {
        const start = access.offset(lane);
        for (
          let offset = start - (start % allocation.elementBytes);
          offset < start + at.shape.size;
          offset += allocation.elementBytes
        )
          touches.set(offset, [...(touches.get(offset) ?? []), `${group.index} ${index} ${lane}`]);
      }
    });
  }
  yield* timeline.seek(now);
  for (const [offset, items] of sides[0] ?? []) {
    const others = sides[1]?.get(offset);
    if (others && new Set([...items, ...others]).size > 1) cells?.offsets.add(offset);
  }
  return cells;
}
