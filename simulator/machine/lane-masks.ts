/** One bit for each lane of a wave. */
export type LaneMask = bigint;

export const firstLanes = (count: number): LaneMask => (1n << BigInt(count)) - 1n;
export const hasLane = (mask: LaneMask, lane: number): boolean => ((mask >> BigInt(lane)) & 1n) === 1n;
export const maskOf = (lanes: readonly number[]): LaneMask =>
  lanes.reduce((mask, lane) => mask | (1n << BigInt(lane)), 0n);

let cached: { mask: LaneMask; lanes: readonly number[] } = { mask: 0n, lanes: [] };

/** A mask's lanes, lowest first. */
export function lanesOf(mask: LaneMask): readonly number[] {
  if (mask === cached.mask) return cached.lanes;
  const lanes: number[] = [];
  for (const half of [0, 32]) {
    for (let bits = Number(BigInt.asIntN(32, mask >> BigInt(half))); bits !== 0; bits &= bits - 1)
      lanes.push(half + 31 - Math.clz32(bits & -bits));
  }
  cached = { mask, lanes };
  return lanes;
}
