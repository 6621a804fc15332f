import { type LaneType, laneBytes, type Node } from '../lanes/nodes.ts';
import { type Operator, type Quad, SCALAR_INSTRUCTIONS, VECTOR_INSTRUCTIONS } from '../lanes/operators.ts';
import { LANE_SELECTORS } from '../machine/memory-map.ts';
import { type Code, type Local, type Locals, repeatWhile, type Statements } from '../wasm/code.ts';
import { f32, f64, i32, i64, isNonZero64, v128 } from '../wasm/instructions.ts';

/** Spellings of lane values in WebAssembly. A row holds one value for each lane, and is worked on in quads of four. */

const n = i32.constant;

export const wasmTypeOf = (type: LaneType): 'i32' | 'i64' | 'f32' | 'f64' =>
  type === 'bool' ? 'i32' : type === 'mask' ? 'i64' : type;

export function constantCode({ type, bits }: Node): Code {
  const integer = laneBytes(type) === 8 ? i64.constant(bits) : n(Number(bits));
  return type === 'f32' ? f32.reinterpret(integer) : type === 'f64' ? f64.reinterpret(integer) : integer;
}

export const loadScalar = (type: LaneType, address: Code, offset = 0): Code =>
  SCALAR_INSTRUCTIONS[wasmTypeOf(type)].load(address, offset);

export const storeScalar = (type: LaneType, address: Code, value: Code, offset = 0): Code =>
  SCALAR_INSTRUCTIONS[wasmTypeOf(type)].store(address, value, offset);

/** A scalar as the integer that stands for it in a row. */
export function rowBits(type: LaneType, value: Code): Code {
  if (type === 'bool') return i32.sub(n(0), value);
  return type === 'f32' ? i32.reinterpret(value) : type === 'f64' ? i64.reinterpret(value) : value;
}

/** The address of a lane's value in a row, from four times the lane's number. */
export const inRow = (bytes: number, row: Code, at: Code): Code => i32.add(row, bytes === 8 ? i32.add(at, at) : at);

/** Four times the number of a non-empty mask's lowest lane. */
export const lowestAt = (mask: Code): Code => i32.shl(i32.wrap(i64.ctz(mask)), n(2));

export const dropLowest = (mask: Local): Code => mask.tee(i64.and(mask.get, i64.sub(mask.get, i64.constant(1))));

/** A walk over the quads from a non-empty mask's lowest lane to its highest. */
export class QuadWalk {
  /** In bytes of a 32-bit row. */
  readonly at: Local;
  /** The mask from the present quad on. */
  readonly rest: Local;
  readonly lane: Code;
  /** The present quad's bits of the mask, as a number and as four bools. */
  readonly nibble: Code;
  readonly selector: Code;

  constructor(locals: Locals) {
    this.at = locals.take('i32');
    this.rest = locals.take('i64');
    this.lane = i64.extend_u(i32.shr_u(this.at.get, n(2)));
    this.nibble = i32.and(i32.wrap(this.rest.get), n(15));
    this.selector = selectorOf(this.nibble);
  }

  over(mask: Code, body: Statements): Code {
    const { at, rest } = this;
    return (
      at.set(i32.and(lowestAt(mask), n(~15))) +
      rest.set(i64.shr_u(mask, this.lane)) +
      repeatWhile([body, at.set(i32.add(at.get, n(16)))], isNonZero64(rest.tee(i64.shr_u(rest.get, i64.constant(4)))))
    );
  }
}

export const selectorOf = (nibble: Code): Code => v128.load(i32.shl(nibble, n(4)), LANE_SELECTORS);

/** Runs `body` for each lane of a non-empty mask, lowest first, with four times the lane's number in `at`. */
export function forEachLane(locals: Locals, mask: Code, body: (at: Code) => Statements): Code {
  const rest = locals.take('i64');
  const at = locals.take('i32');
  return rest.set(mask) + repeatWhile([at.set(lowestAt(rest.get)), body(at.get)], isNonZero64(dropLowest(rest)));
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
  const { replace, splat } = VECTOR_INSTRUCTIONS[wasmTypeOf(operator.result)];
  const gather = (first: number, count: number): Code =>
    [1, 2, 3]
      .slice(0, count - 1)
      .reduce((vector, lane) => replace(vector, lane, resultAt(first + lane)), splat(resultAt(first)));
  return laneBytes(operator.result) === 8 ? [gather(0, 2), gather(2, 2)] : [gather(0, 4)];
}
