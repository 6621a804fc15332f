import { type LaneType, laneBytes, type Node } from '../lanes/nodes.ts';
import { type Operator, type Quad, SCALAR_INSTRUCTIONS, VECTOR_INSTRUCTIONS } from '../lanes/operators.ts';
import { LANE_SELECTORS } from '../machine/memory-map.ts';
import { branchIf, type Code, type Local, type Locals, loop } from '../wasm/code.ts';
import { f32, f64, i32, i32x4, i64, v128 } from '../wasm/instructions.ts';

/** Spellings of lane values in WebAssembly. A row holds one value for each lane, and is worked on in quads of four. */

export const wasmTypeOf = (type: LaneType): 'i32' | 'i64' | 'f32' | 'f64' =>
  type === 'bool' ? 'i32' : type === 'mask' ? 'i64' : type;

export function constantCode({ type, bits }: Node): Code {
  const integer = laneBytes(type) === 8 ? i64.constant(bits) : i32.constant(Number(bits));
  return type === 'f32' ? f32.reinterpret(integer) : type === 'f64' ? f64.reinterpret(integer) : integer;
}

export const loadScalar = (type: LaneType, address: Code, offset = 0): Code =>
  SCALAR_INSTRUCTIONS[wasmTypeOf(type)].load(address, offset);

export const storeScalar = (type: LaneType, address: Code, value: Code, offset = 0): Code =>
  SCALAR_INSTRUCTIONS[wasmTypeOf(type)].store(address, value, offset);

/** One `v128` of a scalar; for 64-bit types it serves as both halves. */
export const splat = (type: LaneType, value: Code): Code =>
  VECTOR_INSTRUCTIONS[wasmTypeOf(type)].splat(type === 'bool' ? i32.sub(i32.constant(0), value) : value);

/** The address of a lane's value in a row, from four times the lane's number. */
export const inRow = (bytes: number, row: Code, at: Code): Code =>
  i32.add(row, bytes === 8 ? i32.shl(at, i32.constant(1)) : at);

export const halvesOf = (type: LaneType): number[] => (laneBytes(type) === 8 ? [0, 1] : [0]);

/** The bits of `mask` for the quad at `at`, as four bools. */
export const quadSelector = (mask: Code, at: Code): Code => {
  const nibble = i32.and(i32.wrap(i64.shr_u(mask, i64.extend_u(i32.shr_u(at, i32.constant(2))))), i32.constant(15));
  return v128.load(i32.shl(nibble, i32.constant(4)), LANE_SELECTORS);
};

/** Four bools as their bits of a mask. */
export const quadBits = (bools: Code, at: Code): Code =>
  i64.shl(i64.extend_u(i32x4.bitmask(bools)), i64.extend_u(i32.shr_u(at, i32.constant(2))));

/** The span of quads that holds the lanes of a non-empty mask, in bytes of a 32-bit row. */
export class QuadRange {
  readonly at: Local;
  private readonly first: Local;
  private readonly end: Local;

  constructor(locals: Locals) {
    [this.at, this.first, this.end] = [locals.take('i32'), locals.take('i32'), locals.take('i32')];
  }

  measure(mask: Code): Code {
    const bytes = (lanes: Code): Code => i32.shl(i32.and(i32.wrap(lanes), i32.constant(~3)), i32.constant(2));
    return [this.first.set(bytes(i64.ctz(mask))), this.end.set(i32.sub(i32.constant(256), bytes(i64.clz(mask))))];
  }

  /** Whether the measured mask has all lanes of the span. */
  isFull(mask: Code): Code {
    return i32.eq(i32.shl(i32.wrap(i64.popcnt(mask)), i32.constant(2)), i32.sub(this.end.get, this.first.get));
  }

  forEach(body: Code): Code {
    const { at, first, end } = this;
    return [
      at.set(first.get),
      loop((again) => [body, branchIf(i32.lt_u(at.tee(i32.add(at.get, i32.constant(16))), end.get), again)]),
    ];
  }
}

/** Runs `body` for each lane of a non-empty mask, lowest first, with four times the lane's number in `at`. */
export function forEachLane(locals: Locals, mask: Code, body: (at: Code) => Code): Code {
  const [rest, at] = [locals.take('i64'), locals.take('i32')];
  return [
    rest.set(mask),
    loop((again) => [
      at.set(i32.shl(i32.wrap(i64.ctz(rest.get)), i32.constant(2))),
      body(at.get),
      branchIf(i64.ne(rest.tee(i64.and(rest.get, i64.sub(rest.get, i64.constant(1)))), i64.constant(0)), again),
    ]),
  ];
}

/** An operator that SIMD lacks, applied to each lane of a quad. */
export function laneByLane(operator: Operator, types: LaneType[], operands: Quad[]): Quad {
  const resultAt = (lane: number): Code =>
    operator.scalar(
      ...operands.map((quad, index) => {
        const { extract } = VECTOR_INSTRUCTIONS[wasmTypeOf(types[index]!)];
        return quad.length === 2 ? extract(quad[lane >> 1]!, lane & 1) : extract(quad[0]!, lane);
      }),
    );
  const { replace, splat: spread } = VECTOR_INSTRUCTIONS[wasmTypeOf(operator.result)];
  const gather = (first: number, count: number): Code =>
    [1, 2, 3]
      .slice(0, count - 1)
      .reduce((vector, lane) => replace(vector, lane, resultAt(first + lane)), spread(resultAt(first)));
  return laneBytes(operator.result) === 8 ? [gather(0, 2), gather(2, 2)] : [gather(0, 4)];
}
