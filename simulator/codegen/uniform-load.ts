import type { AccessShape } from '../machine/access.ts';
import { ENTRY, ENTRY_SHIFT, LOCATIONS, MAX_LANES, SPREAD_ADDRESS } from '../machine/memory-map.ts';
import type { Runtime } from '../machine/runtime.ts';
import { block, branchIf, type Callable, type Code, call, leave, when } from '../wasm/code.ts';
import { i32, i32x4, i64, i64x2, isNonZero64 } from '../wasm/instructions.ts';
import { accessHelper, nameOf } from './access-helper.ts';
import { entryField, linearStart, loadBytes, piecesOf } from './memory-code.ts';
import { needsFullAccess } from './quick-load.ts';
import { spreadHelper } from './segment-values.ts';

const n = i32.constant;

/** `(site, address, allocation, mask)` for a load whose lanes all read one place. Returns where that is. */
export function uniformLoadHelper(runtime: Runtime, shape: AccessShape): Callable {
  const checksOnly = { ...shape, fields: [] };
  const isWide = shape.pointerBits === 64;
  return runtime.linker.helper(
    `uniform ${nameOf(checksOnly)}`,
    ['i32', isWide ? 'i64' : 'i32', 'i32', 'i64'],
    'i32',
    (locals, site, address, allocation, mask) => {
      const [entry, offset, location] = [locals.take('i32'), locals.take('i32'), locals.take('i32')];
      const field = (at: number): Code => entryField(entry.get, at);
      const low = isWide ? i32.wrap(address!.get) : address!.get;
      const obstacles = [
        needsFullAccess(entry.get, shape),
        isWide ? i32.ne(i32.wrap(i64.shr_u(address!.get, i64.constant(32))), field(ENTRY.addressHigh)) : n(0),
        i32.gt_u(offset.get, i32.sub(field(ENTRY.size), n(shape.size))),
        i32.and(low, n(shape.alignment - 1)),
      ];
      const undefinedPieces = piecesOf(shape.size).map(({ bytes, offset: at }) => {
        const shadow = loadBytes(bytes, i32.add(location.get, field(ENTRY.undefinedDelta)), at);
        return bytes === 8 ? isNonZero64(shadow) : shadow;
      });
      return [
        entry.set(i32.shl(allocation!.get, n(ENTRY_SHIFT))),
        offset.set(i32.sub(low, field(ENTRY.addressLow))),
        block((full) => [
          branchIf(
            obstacles.reduce((a, b) => i32.or(a, b)),
            full,
          ),
          location.set(i32.add(linearStart(entry.get), offset.get)),
          when(
            field(ENTRY.undefinedDelta),
            undefinedPieces.map((isUndefined) => branchIf(isUndefined, full)),
          ),
          leave(location.get),
        ]),
        call(
          spreadHelper(runtime, shape.pointerBits / 8, MAX_LANES),
          n(SPREAD_ADDRESS),
          (isWide ? i64x2 : i32x4).splat(address!.get),
        ),
        call(accessHelper(runtime, checksOnly), site!.get, n(SPREAD_ADDRESS), allocation!.get, mask!.get),
        i32.load(i32.shl(i32.wrap(i64.ctz(mask!.get)), n(2)), LOCATIONS),
      ];
    },
  );
}
