import { encodeFloat } from '../../compiler/index.ts';
import { LANE_IDS } from '../machine/memory-map.ts';
import type { Code } from '../wasm/code.ts';
import { i32 } from '../wasm/instructions.ts';
import { type Effect, isZero, type LaneType, laneBytes, Node, type NodeKind, type Step } from './nodes.ts';
import { findOperator } from './operators.ts';

/** A number stands for a constant of the other operand's type. */
export type Operand = Node | number | bigint;

const widthOf = (type: LaneType): number => (type === 'bool' ? 1 : laneBytes(type) * 8);
const isAllOnes = (node: Node): boolean =>
  node.kind === 'constant' && BigInt.asIntN(widthOf(node.type), node.bits) === -1n;
const COMMUTATIVE = new Set(['add', 'mul', 'and', 'or', 'xor']);
const BINARY = /^(add|sub|mul|mul_high|div|rem|and|or|xor|shl|shr|min|max|eq|ne|[lg][te])(_[su])?$/;
const KEEPS_ON_ZERO = new Set(['add', 'sub', 'or', 'xor', 'shl', 'shr_s', 'shr_u']);
const INVERSES: Record<string, string> = { bits: 'as_float', as_float: 'bits', not: 'not' };

/** Just enough folding for constant addresses and for checks that cannot fire to leave no code. */
const FOLDS: Record<string, (a: bigint, b: bigint) => bigint> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  eq: (a, b) => BigInt(a === b),
  ne: (a, b) => BigInt(a !== b),
  ge_u: (a, b) => BigInt(a >= b),
  not: (a) => ~a,
  as_float: (a) => a,
  to_i32: (a) => a,
  to_i64_u: (a) => a,
  to_i64_s: (a) => BigInt.asIntN(32, a),
};

/** Appends lane code to the current step, sharing equal expressions within a block. */
export class LaneBuilder {
  step!: Step;
  private nextId = 0;
  private readonly leaves = new Map<string, Node>();
  private readonly expressions = new Map<string, Node>();
  readonly noLanes = this.constant('mask', 0n);
  readonly true = this.constant('bool', 1n);
  readonly false = this.constant('bool', 0n);

  /** Called where the active lanes may have changed. */
  forgetExpressions(): void {
    this.expressions.clear();
  }

  /** A node that is no step's computation: a phi, a parameter or a leaf. */
  detached(kind: NodeKind, type: LaneType, step?: Step): Node {
    return new Node(this.nextId++, kind, type, [], step);
  }

  constant(type: LaneType, bits: bigint): Node {
    const wrapped = BigInt.asUintN(widthOf(type), bits);
    return this.leaf(`${type} ${wrapped}`, 'constant', type, (node) => {
      node.bits = wrapped;
    });
  }

  number(type: LaneType, value: number | bigint): Node {
    if (type === 'f32' || type === 'f64')
      return this.constant(type, encodeFloat(type === 'f32' ? 'float' : 'double', Number(value)));
    return this.constant(type, BigInt(value));
  }

  i32(value: number): Node {
    return this.number('i32', value);
  }

  /** A word at a fixed address that does not change while the wave runs. */
  word(address: number, type: LaneType = 'i32'): Node {
    return Object.assign(
      this.state(`word ${address}`, type, false, () => i32.constant(address)),
      { fixedAddress: address },
    );
  }

  state(name: string, type: LaneType, varying: boolean, address: (frame: Code) => Code): Node {
    return this.leaf(`${type} ${name}`, 'state', type, (node) => Object.assign(node, { varying, address }));
  }

  get laneId(): Node {
    return this.state('lane', 'i32', true, () => i32.constant(LANE_IDS));
  }

  get exec(): Node {
    return this.shared('exec', 'exec', 'mask', []);
  }

  op(name: string, first: Node, second?: Operand): Node {
    let args = [first];
    if (second !== undefined) args.push(second instanceof Node ? second : this.number(first.type, second));
    else if (BINARY.test(name)) throw new Error(`${name} of one operand`);
    if (args[1] && args[1].type !== first.type) throw new Error(`${name} of ${first.type} and ${args[1].type}`);
    if (first.kind === 'constant' && COMMUTATIVE.has(name)) args = args.reverse();
    const operator = findOperator(first.type, name);
    const simpler = this.simplify(name, operator.result, args[0]!, args[1]);
    if (simpler) return simpler;
    const node = this.shared(name, 'operator', operator.result, args);
    node.operator = operator;
    return node;
  }

  select(condition: Node, ifTrue: Node, ifFalse: Operand): Node {
    const other = ifFalse instanceof Node ? ifFalse : this.number(ifTrue.type, ifFalse);
    if (condition.type !== 'bool') throw new Error(`select by ${condition.type}`);
    if (other.type !== ifTrue.type) throw new Error(`select between ${ifTrue.type} and ${other.type}`);
    if (condition.kind === 'constant') return condition.bits ? ifTrue : other;
    if (ifTrue === other) return ifTrue;
    if (ifTrue.type === 'mask') {
      const chosen = this.ballot(condition);
      return this.op('or', this.op('and', chosen, ifTrue), this.op('and', this.op('not', chosen), other));
    }
    const node = this.shared('select', 'operator', ifTrue.type, [condition, ifTrue, other]);
    node.operator = findOperator(ifTrue.type, 'select');
    return node;
  }

  ballot(condition: Node): Node {
    if (condition.type !== 'bool') throw new Error(`ballot of ${condition.type}`);
    if (condition.kind === 'constant') return condition.bits ? this.exec : this.noLanes;
    if (condition.operator?.name === 'not') return this.op('xor', this.exec, this.ballot(condition.args[0]!));
    return this.shared('ballot', 'ballot', 'mask', [condition]);
  }

  laneBit(mask: Node): Node {
    return isZero(mask) ? this.false : this.shared('laneBit', 'laneBit', 'bool', [mask]);
  }

  union(masks: Node[]): Node {
    return [...new Set(masks)].reduce((all, mask) => this.op('or', all, mask), this.noLanes);
  }

  effect(args: Node[], resultTypes: LaneType[], properties: Omit<Effect, 'results'>): Node[] {
    const node = new Node(this.nextId++, 'effect', 'i32', args, this.step);
    const results = resultTypes.map((type) => new Node(this.nextId++, 'result', type, [node], this.step));
    node.effect = { ...properties, results };
    if (properties.suspends) this.step.suspension = node.effect;
    this.step.nodes.push(node);
    return results;
  }

  private leaf(key: string, kind: NodeKind, type: LaneType, fill: (node: Node) => void): Node {
    let node = this.leaves.get(key);
    if (!node) {
      node = this.detached(kind, type);
      fill(node);
      this.leaves.set(key, node);
    }
    return node;
  }

  private shared(name: string, kind: NodeKind, type: LaneType, args: Node[]): Node {
    const key = `${name} ${args[0]?.id} ${args[1]?.id} ${args[2]?.id}`;
    let node = this.expressions.get(key);
    if (!node) {
      node = new Node(this.nextId++, kind, type, args, this.step);
      this.expressions.set(key, node);
      this.step.nodes.push(node);
    }
    return node;
  }

  private simplify(name: string, result: LaneType, a: Node, b: Node | undefined): Node | undefined {
    if (a.operator && a.operator.name === INVERSES[name]) return a.args[0];
    if (a.type === 'f32' || a.type === 'f64') return undefined;
    if (name === 'to_i32' && a.operator?.name.startsWith('to_i64') && a.args[0]!.type === 'i32') return a.args[0];
    if (a.kind === 'constant' && (!b || b.kind === 'constant') && FOLDS[name]) {
      return this.constant(result, FOLDS[name](a.bits, b?.bits ?? 0n));
    }
    if (a === b && (name === 'and' || name === 'or')) return a;
    if (b?.kind !== 'constant') return undefined;
    if (isZero(b)) return KEEPS_ON_ZERO.has(name) ? a : name === 'and' || name === 'mul' ? b : undefined;
    if (name === 'and' && isAllOnes(b)) return a;
    if (name === 'mul' && (b.bits & (b.bits - 1n)) === 0n) return this.op('shl', a, b.bits.toString(2).length - 1);
    return undefined;
  }
}
