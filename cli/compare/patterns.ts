import { ELEMENT_TYPES, type Elements, type FindingKind, UNWRITTEN_BYTE, volumeOf } from '../../compiler/index.ts';
import { agree, differingElements, type Tolerance, ulpsApart } from '../../simulator/index.ts';
import { type FinishedRun, isSimulated } from './compared-run.ts';
import { type ComparedBuffer, type Comparison, displayName, elementsOf, representativesOf } from './comparison.ts';

/** Further apart than this, relative to the buffer's largest value, floats did not merely round differently. */
const ROUNDING_ULPS = 1024;
const COARSEST_ROUNDING = 2 ** -6;

export interface Pattern {
  kind:
    | 'first-lane'
    | 'unwritten'
    | 'rounding'
    | 'reordered'
    | 'run-to-run'
    | 'schedule'
    | 'wave-size'
    | 'matching-schedule'
    | 'no-matching-schedule'
    | 'uniform';
  text: string;
  /** The findings that would explain it, likeliest first. */
  causes: FindingKind[];
  schedule?: string;
}

export const RACES: FindingKind[] = ['data-race', 'wave-race', 'unfenced-barrier', 'barrier-divergence'];

/** A buffer in two runs that disagree on it. */
interface Pair {
  buffer: ComparedBuffer;
  run: FinishedRun;
  other: FinishedRun;
  own: Elements;
  others: Elements;
  bytes: Uint8Array;
  differing: number[];
  tolerance: Tolerance;
}

/** Assumes what most kernels do: element i belongs to the ith work-item. */
function firstLane({ buffer, run, other, own, others, differing, tolerance }: Pair): Pattern | undefined {
  const groupSize = volumeOf(run.block);
  const firstOfWave = (index: number): number => index - ((index % groupSize) % run.wave);
  const last = Math.min(differing.at(-1)!, groupSize * volumeOf(run.grid) - 1);
  if (differing.length < 2 || last < differing.at(-1)!) return undefined;
  for (let index = 0; index <= last; index++)
    if (!agree(buffer.type, own.at(index), others.at(firstOfWave(index)), tolerance)) return undefined;
  const lanes = Math.min(groupSize, run.wave);
  const text = `In ${run.label}, each wave holds its first lane's value: ${displayName(buffer)} comes in runs of ${lanes} equal elements, each starting as in ${other.label}.`;
  return { kind: 'first-lane', text, causes: ['false-uniform'] };
}

function unwritten({ buffer, run, bytes, differing }: Pair): Pattern | undefined {
  const size = ELEMENT_TYPES[buffer.type].bytes;
  const isUnwritten = (index: number): boolean =>
    bytes.subarray(index * size, (index + 1) * size).every((byte) => byte === UNWRITTEN_BYTE);
  if (!differing.every(isUnwritten)) return undefined;
  const text = `In ${run.label}, the differing elements of ${displayName(buffer)} hold gpudbg's filler for memory that was never written.`;
  return { kind: 'unwritten', text, causes: ['uninitialized-read', 'inactive-lane'] };
}

function rounding({ buffer, own, others, differing }: Pair): Pattern | undefined {
  if (!ELEMENT_TYPES[buffer.type].isFloat) return undefined;
  let [largest, absolute, relative] = [0, 0, 0];
  for (let index = 0; index < own.length; index++) {
    const size = Math.abs(Number(own.at(index)));
    if (Number.isFinite(size)) largest = Math.max(largest, size);
  }
  for (const index of differing) {
    const [a, b] = [Number(own.at(index)), Number(others.at(index))];
    absolute = Math.max(absolute, Math.abs(a - b));
    relative = Math.max(relative, Math.abs(a - b) / Math.max(Math.abs(a), Math.abs(b)));
  }
  if (
    !(ulpsApart(buffer.type, largest, largest + absolute) <= ROUNDING_ULPS && absolute <= largest * COARSEST_ROUNDING)
  )
    return undefined;
  const above = (value: number): string => `1e${Math.ceil(Math.log10(value * 1.001))}`;
  // After cancellation, a small error is large beside its element.
  const flag = relative < 1e-4 ? `--tolerance ${above(relative)}` : `--abs-tolerance ${above(absolute)}`;
  const text = `${displayName(buffer)} differs by at most ${absolute.toPrecision(2)}, in values up to ${largest.toPrecision(3)}, which looks like rounding: fused multiply-adds, another maths library or another order of additions. ${flag} accepts it.`;
  return { kind: 'rounding', text, causes: [] };
}

function reordered({ buffer, own, others, differing }: Pair): Pattern | undefined {
  const largest = (elements: Elements): number =>
    differing.reduce((most, index) => Math.max(most, Number(elements.at(index))), -Infinity);
  // A quick test first, since sorting a long buffer costs more than simulating it.
  if (!Object.is(largest(own), largest(others))) return undefined;
  const sorted = (elements: Elements): Uint8Array => {
    const values =
      typeof elements.at(0) === 'bigint' ? new BigInt64Array(differing.length) : new Float64Array(differing.length);
    for (let at = 0; at < differing.length; at++) values[at] = elements.at(differing[at]!);
    return new Uint8Array(values.sort().buffer);
  };
  if (Buffer.compare(sorted(own), sorted(others)) !== 0) return undefined;
  const text = `${displayName(buffer)} holds the same values in another order, as when an atomic counter hands out the places.`;
  return { kind: 'reordered', text, causes: RACES };
}

function pairsOf(comparison: Comparison, buffer: ComparedBuffer): Pair[] {
  const { finished, tolerance } = comparison;
  const [reference] = buffer.versions;
  for (const at of representativesOf(comparison)) {
    const version = buffer.versions[at];
    if (!reference || version?.bytes.length !== reference.bytes.length) continue;
    const differing: number[] = [];
    const { mask } = differingElements(reference, version, tolerance);
    for (let index = mask.indexOf(1); index >= 0; index = mask.indexOf(1, index + 1)) differing.push(index);
    if (differing.length === 0) continue;
    const pair = (one: number, other: number): Pair => ({
      ...{
        buffer,
        differing,
        tolerance,
        run: finished[one]!,
        other: finished[other]!,
        bytes: buffer.versions[one]!.bytes,
      },
      ...{ own: elementsOf(buffer, one), others: elementsOf(buffer, other) },
    });
    return [pair(at, 0), pair(0, at)];
  }
  return [];
}

/** What the values themselves show: at most one pattern for each buffer. */
export function valuePatterns(comparison: Comparison): Pattern[] {
  return comparison.differences.flatMap((buffer) => {
    const pairs = pairsOf(comparison, buffer);
    for (const test of [rounding, firstLane, unwritten, reordered]) {
      for (const pair of pairs) {
        const pattern = test(pair);
        if (pattern) return [pattern];
      }
    }
    return [];
  });
}

/** What follows from which runs disagree. */
export function runPatterns({ finished, outcomes }: Comparison): Pattern[] {
  const disagreeing = (test: (a: FinishedRun, b: FinishedRun) => boolean): [FinishedRun, FinishedRun] | undefined => {
    for (const [index, a] of finished.entries()) {
      const b = finished.find((candidate, at) => outcomes[at] !== outcomes[index] && test(a, candidate));
      if (b) return [a, b];
    }
    return undefined;
  };
  const sameLaunch = (a: FinishedRun, b: FinishedRun): boolean =>
    a.file === b.file && a.inputs === b.inputs && `${a.grid} ${a.block}` === `${b.grid} ${b.block}`;
  const settingsOf = ({ label }: FinishedRun, varied: RegExp): string =>
    label.replace(varied, '').replace(/ #\d+$/, '');
  const differOnlyIn = (varied: RegExp) => (a: FinishedRun, b: FinishedRun) =>
    sameLaunch(a, b) && !a.record && settingsOf(a, varied) === settingsOf(b, varied);
  const patterns: Pattern[] = [];

  const unsteady = disagreeing((a, b) => !isSimulated(a) && a.series === b.series);
  if (unsteady) {
    const own = outcomes.filter((_, index) => finished[index]!.series === unsteady[0].series);
    const text = `The hardware differs from run to run: ${own.length} runs on ${unsteady[0].backend} gave ${new Set(own).size} outcomes.`;
    patterns.push({ kind: 'run-to-run', text, causes: [...RACES, 'uninitialized-read', 'out-of-bounds'] });
  }
  const scheduled = disagreeing(
    (a, b) => isSimulated(a) && a.schedule !== b.schedule && differOnlyIn(/schedule=\S+| seed:\d+$/)(a, b),
  );
  if (scheduled) {
    const text = `The result depends on the order in which waves run: the schedules ${scheduled[0].schedule} and ${scheduled[1].schedule} disagree.`;
    patterns.push({ kind: 'schedule', text, causes: RACES });
  }
  const widths = disagreeing((a, b) => a.wave !== b.wave && differOnlyIn(/(wave|target)=\S+/)(a, b));
  if (widths) {
    const text = `The result depends on the wave size (${widths[0].wave} or ${widths[1].wave}). Look for a lane mask kept in 32 bits, or a constant where warpSize is meant.`;
    patterns.push({ kind: 'wave-size', text, causes: ['inactive-lane', ...RACES] });
  }
  return patterns;
}
