import type { AccessShape } from '../machine/access.ts';
import { ALLOCATION_TABLE, CONTROL, ENTRY, MEMORY_KIND } from '../machine/memory-map.ts';
import { block, branchIf, type Code, type Label, type Local, type Locals, repeatWhile, when } from '../wasm/code.ts';
import { i32, i32x4, i64, i64x2, isNonZero64, readWord, v128 } from '../wasm/instructions.ts';
import { dropLowest, inRow, lowestAt, QuadWalk } from './lane-code.ts';
import { clearShadow, entryField, linearStart, markPages, moveLane, needsCare, readsUndefined } from './memory-code.ts';
import { Stamps, stampKindOf } from './race-filter.ts';

const n = i32.constant;
const SIXTEEN = Array.from({ length: 16 }, (_, index) => index);

export interface AccessOperands {
  /** The offset of the allocation's entry in the table. */
  entry: Code;
  addresses: Code;
  /** The addresses of the data: one row for each field, or for an update the result and two operands. */
  rows: Code[];
  mask: Local;
}

/**
 * An access that nobody watches, checked and carried out in one pass: quad by quad for as long as whole quads are
 * consecutive, and then lane by lane. It stops at the first lane that has anything unusual, and leaves that and the
 * later ones in the mask.
 */
class QuickAccess {
  private readonly isWide: boolean;
  private readonly stamps?: Stamps;
  private readonly offset: Local;
  private readonly location: Local;
  private setUp: Code = '';
  private readonly base: Code;
  private readonly limit: Code;
  private readonly start: Code;
  private readonly delta: Code;
  private readonly hasStamps: Code;

  constructor(
    private readonly shape: AccessShape,
    private readonly locals: Locals,
    private readonly operands: AccessOperands,
  ) {
    const { entry } = operands;
    this.isWide = shape.pointerBits === 64;
    this.offset = locals.take('i32');
    this.location = locals.take('i32');
    this.base = this.isWide
      ? this.keep(i64.load(entry, ALLOCATION_TABLE + ENTRY.addressLow), 'i64')
      : this.keep(entryField(entry, ENTRY.addressLow));
    this.limit = this.keep(i32.sub(entryField(entry, ENTRY.size), n(shape.size)));
    this.start = this.keep(linearStart(entry));
    this.delta = this.keep(entryField(entry, ENTRY.undefinedDelta));
    this.stamps = shape.racesAs && new Stamps(locals, entry, stampKindOf(shape));
    this.hasStamps = this.stamps ? this.keep(entryField(entry, ENTRY.raceCells)) : n(0);
  }

  emit(): Code {
    const { shape, operands } = this;
    const { entry, mask } = operands;
    const { operation, size, alignment, fields, kinds } = shape;
    let isUnusual = i32.or(needsCare(entry, shape), i32.and(entryField(entry, ENTRY.addressLow), n(alignment - 1)));
    if (operation === 'store') isUnusual = i32.or(isUnusual, readWord(CONTROL.hasUndefinedBytes));
    const fillsQuads = fields.length === 1 && fields[0]!.bytes === size && alignment <= size;
    const all = this.keep(mask.get, 'i64');
    const passes = block((end) => [
      fillsQuads && operation !== 'update' && kinds !== MEMORY_KIND.private ? this.byQuad(end) : '',
      this.byLane(end),
    ]);
    const markWritten = when(i64.ne(all, mask.get), i32.store(entry, n(1), ALLOCATION_TABLE + ENTRY.written));
    return when(i32.eqz(isUnusual), [
      this.setUp,
      this.stamps?.prepare ?? '',
      passes,
      operation === 'load' ? '' : markWritten,
    ]);
  }

  private keep(value: Code, type: Local['type'] = 'i32'): Code {
    const local = this.locals.take(type);
    this.setUp += local.set(value);
    return local.get;
  }

  /** Finds the offset and location of the address at `row`, or branches if it is past `limit` or has any of `lowBits`. */
  private locate(row: Code, limit: Code, lowBits: number, start: Code, otherwise: Label): Code {
    const { offset, location } = this;
    let code = '';
    if (this.isWide) {
      const wide = this.locals.take('i64');
      code = branchIf(i64.gt_u(wide.tee(i64.sub(i64.load(row), this.base)), i64.extend_u(limit)), otherwise);
      code += offset.set(i32.wrap(wide.get));
    } else code = branchIf(i32.gt_u(offset.tee(i32.sub(i32.load(row), this.base)), limit), otherwise);
    if (lowBits) code += branchIf(i32.and(offset.get, n(lowBits)), otherwise);
    return code + location.set(i32.add(start, offset.get));
  }

  /** All but the race filter and the data, for so many bytes at the location. */
  private attend(bytes: number, otherwise: Label): Code {
    const { operation, marksPages, kinds } = this.shape;
    const location = this.location.get;
    const shadow = i32.add(location, this.delta);
    const code = when(
      this.delta,
      operation === 'store' ? clearShadow(shadow, bytes) : branchIf(readsUndefined(shadow, bytes), otherwise),
    );
    const isMarked = marksPages && operation !== 'load' && kinds & MEMORY_KIND.global;
    return isMarked ? code + markPages(location, n(bytes), this.delta) : code;
  }

  private byQuad(end: Label): Code {
    const { shape, stamps, isWide, locals } = this;
    const { entry, addresses, rows, mask } = this.operands;
    const { size } = shape;
    const walk = new QuadWalk(locals);
    const at = walk.at.get;
    const row = inRow(shape.pointerBits / 8, addresses, at);
    const first = locals.take('v128');
    const steps = isWide
      ? [this.keep(v128.constant(0, 0, size, 0), 'v128'), this.keep(v128.constant(2 * size, 0, 3 * size, 0), 'v128')]
      : [this.keep(v128.constant(0, size, 2 * size, 3 * size), 'v128')];
    /** Whether any lane's address is not the first one's, plus its own step if `isStepping`. */
    const differs = (isStepping: boolean): Code =>
      v128.any_true(
        steps
          .map((step, half) =>
            v128.xor(v128.load(row, 16 * half), isStepping ? (isWide ? i64x2 : i32x4).add(first.get, step) : first.get),
          )
          .reduce((low, high) => v128.or(low, high)),
      );
    const quadLimit = this.keep(i32.sub(this.limit, n(3 * size)));
    const data = inRow(Math.max(size, 4), rows[0]!, at);
    const location = this.location.get;

    let isUnfit = i32.lt_u(this.limit, n(3 * size));
    if (shape.kinds & MEMORY_KIND.private) isUnfit = i32.or(isUnfit, entryField(entry, ENTRY.laneStride));
    if (stamps)
      isUnfit = i32.or(isUnfit, i32.and(i32.ne(this.hasStamps, n(0)), i32.ne(stamps.shift, n(Math.log2(size)))));
    return block((lanes) => {
      const quad = (stop: Label): Code => {
        const consecutive =
          (stamps
            ? when(
                this.hasStamps,
                stamps.visitQuad(this.offset.get, at, (conflicts) => branchIf(conflicts, stop)),
              )
            : '') +
          this.attend(4 * size, stop) +
          (shape.operation === 'load' ? loadQuad(size, location, data) : storeQuad(size, location, data));
        const scattered =
          shape.operation === 'load' && size >= 4
            ? branchIf(i32.or(this.hasStamps, differs(false)), stop) +
              this.attend(size, stop) +
              loadToAll(size, location, data)
            : branchIf(n(1), stop);
        return (
          branchIf(i32.ne(walk.nibble, n(15)), stop) +
          this.locate(row, quadLimit, size - 1, this.start, stop) +
          first.set((isWide ? v128.load64_splat : v128.load32_splat)(row)) +
          when(differs(true), scattered, consecutive)
        );
      };
      return [
        branchIf(isUnfit, lanes),
        block((stop) => [
          walk.over(mask.get, when(walk.nibble, quad(stop))),
          mask.set(i64.constant(0)),
          branchIf(n(1), end),
        ]),
        mask.set(i64.shl(walk.rest.get, walk.lane)),
      ];
    });
  }

  private byLane(end: Label): Code {
    const { shape, stamps, locals } = this;
    const { entry, addresses, rows, mask } = this.operands;
    const at = locals.take('i32');
    const stride = shape.kinds & MEMORY_KIND.private && this.keep(entryField(entry, ENTRY.laneStride));
    const start = stride ? i32.add(this.start, i32.mul(i32.shr_u(at.get, n(2)), stride)) : this.start;
    const visit = stamps?.visitLane(this.offset.get, n(shape.size), at.get, (conflicts) => branchIf(conflicts, end));
    return repeatWhile(
      [
        at.set(lowestAt(mask.get)),
        this.locate(inRow(shape.pointerBits / 8, addresses, at.get), this.limit, shape.alignment - 1, start, end),
        visit ? when(this.hasStamps, visit) : '',
        this.attend(shape.size, end),
        moveLane(shape, locals, this.location.get, rows, at.get),
      ],
      isNonZero64(dropLowest(mask)),
    );
  }
}

const eachHalf = (size: number, emit: (offset: number) => Code): Code => (size === 8 ? emit(0) + emit(16) : emit(0));

function loadQuad(size: number, location: Code, row: Code): Code {
  if (size >= 4) return eachHalf(size, (offset) => v128.store(row, v128.load(location, offset), offset));
  const packed = (size === 1 ? v128.load32_splat : v128.load64_splat)(location);
  const places = SIXTEEN.map((at) => ((at & 3) < size ? (at >> 2) * size + (at & 3) : 16));
  return v128.store(row, v128.shuffleBytes(packed, v128.constant(0, 0, 0, 0), places));
}

function storeQuad(size: number, location: Code, row: Code): Code {
  if (size >= 4) return eachHalf(size, (offset) => v128.store(location, v128.load(row, offset), offset));
  const places = SIXTEEN.map((at) => (4 * Math.floor(at / size) + (at % size)) & 15);
  const packed = v128.shuffleBytes(v128.load(row), v128.load(row), places);
  return size === 1 ? i32.store(location, i32x4.extract(packed, 0)) : i64.store(location, i64x2.extract(packed, 0));
}

const loadToAll = (size: number, location: Code, row: Code): Code =>
  eachHalf(size, (offset) => v128.store(row, (size === 8 ? v128.load64_splat : v128.load32_splat)(location), offset));

export const quickAccess = (shape: AccessShape, locals: Locals, operands: AccessOperands): Code =>
  new QuickAccess(shape, locals, operands).emit();
