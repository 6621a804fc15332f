import { highWords, lowWords } from '../lanes/operators.ts';
import type { AccessShape } from '../machine/access.ts';
import { CALL_VALUES, CONTROL, ENTRY, MEMORY_KIND } from '../machine/memory-map.ts';
import { block, branchIf, type Code, type Local, type Locals, leave, when } from '../wasm/code.ts';
import { i32, i32x4, readWord, v128 } from '../wasm/instructions.ts';
import { inRow, type QuadRange } from './lane-code.ts';
import { entryField, isRefused, linearStart } from './memory-code.ts';

interface Load {
  shape: AccessShape;
  locals: Locals;
  quads: QuadRange;
  entry: Code;
  addresses: Code;
  mask: Code;
}

/** Whether anything but the load's result depends on its being made, or it is plainly at fault. */
export function needsFullAccess(entry: Code, shape: AccessShape): Code {
  const watchers = [entryField(entry, ENTRY.observed), readWord(CONTROL.observeAll)];
  if (shape.racesAs) watchers.push(entryField(entry, ENTRY.raceCells));
  return watchers.reduce((any, watcher) => i32.or(any, watcher), isRefused(entry, shape));
}

/**
 * The commonest access, a word for each lane, in one pass. It loads first, from offsets clamped to the allocation, and
 * checks afterwards. If all was well it returns; otherwise the full access runs and overwrites the result.
 */
export function quickLoad({ shape, locals, quads, entry, addresses, mask }: Load): Code {
  const isWord = shape.size === 4 && shape.fields.length === 1 && shape.fields[0]!.bytes === 4;
  if (shape.operation !== 'load' || !isWord || shape.kinds === MEMORY_KIND.private) return [];
  const vector = (): Local => locals.take('v128');
  const word = (): Local => locals.take('i32');
  const [baseLow, baseHigh, limit, start, offset, location, faults] = [
    vector(),
    vector(),
    vector(),
    vector(),
    vector(),
    vector(),
    vector(),
  ];
  const [result, delta, shadow] = [word(), word(), word()];
  const lanes = [word(), word(), word(), word()];
  const field = (at: number): Code => entryField(entry, at);
  const at = quads.at.get;
  const row = inRow(shape.pointerBits / 8, addresses, at);
  const wide = [v128.load(row), v128.load(row, 16)];
  const isWide = shape.pointerBits === 64;
  // Clamping with the alignment's bits cleared makes one comparison find both faults.
  const clamped = v128.and(i32x4.min_u(offset.get, limit.get), i32x4.splat(i32.constant(-shape.alignment)));
  const gather = [
    offset.set(i32x4.sub(isWide ? lowWords(wide) : v128.load(row), baseLow.get)),
    faults.set(v128.or(faults.get, v128.xor(location.tee(clamped), offset.get))),
    isWide ? faults.set(v128.or(faults.get, v128.xor(highWords(wide), baseHigh.get))) : [],
    location.set(i32x4.add(location.get, start.get)),
    lanes.map((lane, index) => lane.set(i32x4.extract(location.get, index))),
    v128.store(
      i32.add(result.get, at),
      lanes.reduce((quad, lane, index) => v128.loadLane(4, lane.get, quad, index), location.get),
    ),
    when(
      delta.get,
      shadow.set(lanes.reduce((all, lane) => i32.or(all, i32.load(i32.add(lane.get, delta.get))), shadow.get)),
    ),
  ];
  const isUnusual = i32.or(
    field(ENTRY.laneStride),
    i32.and(field(ENTRY.addressLow), i32.constant(shape.alignment - 1)),
  );
  return block((full) => [
    branchIf(i32.or(i32.or(needsFullAccess(entry, shape), isUnusual), i32.eqz(quads.isFull(mask))), full),
    baseLow.set(i32x4.splat(field(ENTRY.addressLow))),
    baseHigh.set(i32x4.splat(field(ENTRY.addressHigh))),
    limit.set(i32x4.splat(i32.sub(field(ENTRY.size), i32.constant(4)))),
    start.set(i32x4.splat(linearStart(entry))),
    delta.set(field(ENTRY.undefinedDelta)),
    result.set(readWord(CALL_VALUES)),
    quads.forEach(gather),
    when(i32.eqz(i32.or(shadow.get, v128.any_true(faults.get))), leave()),
  ]);
}
