import { type Edge, laneBytes, type Node } from '../lanes/nodes.ts';
import { type Quad, widenBools } from '../lanes/operators.ts';
import type { Code, Local } from '../wasm/code.ts';
import { i64, v128 } from '../wasm/instructions.ts';
import { halvesOf, inRow, laneByLane, quadBits, quadSelector, splat } from './lane-code.ts';
import type { SegmentValues } from './segment-values.ts';

export interface RowMove {
  phi: Node;
  value: Node;
  edge: Edge;
}

/** One pass over the wave's quads that computes a run of varying nodes, with the values in between in locals. */
export class VectorLoop {
  private readonly before: Code[] = [];
  private readonly body: Code[] = [];
  private readonly after: Code[] = [];
  private readonly quads = new Map<Node, Local[]>();
  private readonly remainingUses = new Map<Node, number>();
  /** Locals that the body is done with. What is set before the loop must not take one of them. */
  private readonly spare: Local[] = [];
  private readonly at: Code;
  private active?: Local;

  constructor(private readonly values: SegmentValues) {
    this.at = values.region.quads.at.get;
  }

  /** `isStored` says which nodes are needed after the loop. */
  emit(nodes: Node[], moves: RowMove[], isStored: (node: Node) => boolean): Code {
    const reads = [
      ...nodes.flatMap((node) => node.args),
      ...moves.flatMap(({ value, edge }) => [value, edge.condition]),
    ];
    for (const node of reads) this.remainingUses.set(node, (this.remainingUses.get(node) ?? 0) + 1);
    for (const node of nodes) {
      this.compute(node, isStored(node));
      for (const arg of node.args) this.finishUse(arg);
    }
    // All values are read before any phi is written, since phis may feed each other.
    const sources = moves.map(({ value, edge }) => [this.quadOf(value), this.quadOf(edge.condition)] as const);
    for (const [index, { phi, edge }] of moves.entries()) {
      const [value, [taken]] = sources[index]!;
      this.blend(
        phi,
        value,
        edge.condition.kind === 'constant' && edge.condition.bits
          ? this.activeLanes()
          : v128.and(taken!, this.activeLanes()),
      );
    }
    const { locals, quads } = this.values.region;
    for (const [node, quad] of this.quads) if (node.varying) for (const local of quad) locals.release(local);
    for (const local of this.spare) locals.release(local);
    return [this.before, quads.forEach(this.body), this.after];
  }

  private compute(node: Node, isStored: boolean): void {
    const { values } = this;
    const first = node.args[0]!;
    if (node.kind === 'ballot') {
      const bits = values.temporary('i64');
      const [bools] = this.quadOf(first);
      this.before.push(bits.set(i64.constant(0)));
      this.body.push(bits.set(i64.or(bits.get, quadBits(bools!, this.at))));
      this.after.push(values.define(node, i64.and(bits.get, values.exec)));
    } else if (node.kind === 'capture') {
      this.blend(node, this.quadOf(first), this.activeLanes());
    } else {
      const quad = this.hold(
        node,
        node.kind === 'laneBit' ? [quadSelector(values.scalar(first), this.at)] : this.apply(node),
      );
      if (isStored) this.store(node, quad);
    }
  }

  private apply({ operator, args }: Node): Quad {
    if (operator!.vectorByScalar && !args[1]!.varying)
      return operator!.vectorByScalar(this.quadOf(args[0]!), this.values.scalar(args[1]!));
    const operands = args.map((arg) => this.quadOf(arg));
    return (
      operator!.vector?.(...operands) ??
      laneByLane(
        operator!,
        args.map((arg) => arg.type),
        operands,
      )
    );
  }

  private quadOf(node: Node): Quad {
    const held = this.quads.get(node);
    if (held) return held.map((local) => local.get);
    if (node.varying) return this.hold(node, this.load(node));
    const local = this.values.temporary('v128');
    this.before.push(local.set(splat(node.type, this.values.scalar(node))));
    this.quads.set(
      node,
      halvesOf(node.type).map(() => local),
    );
    return this.quadOf(node);
  }

  private hold(node: Node, quad: Quad): Quad {
    const locals = quad.map(() => this.spare.pop() ?? this.values.region.locals.take('v128'));
    this.body.push(locals.map((local, half) => local.set(quad[half]!)));
    this.quads.set(node, locals);
    return locals.map((local) => local.get);
  }

  private finishUse(node: Node): void {
    const remaining = this.remainingUses.get(node)! - 1;
    this.remainingUses.set(node, remaining);
    if (remaining > 0 || !node.varying) return;
    this.spare.push(...(this.quads.get(node) ?? []));
    this.quads.delete(node);
  }

  private load(node: Node): Quad {
    const [base, offset] = this.values.place(node);
    return halvesOf(node.type).map((half) => v128.load(inRow(laneBytes(node.type), base, this.at), offset + 16 * half));
  }

  private store(node: Node, quad: Quad): void {
    const [base, offset] = this.values.place(node);
    this.body.push(
      quad.map((value, half) => v128.store(inRow(laneBytes(node.type), base, this.at), value, offset + 16 * half)),
    );
  }

  private blend(node: Node, quad: Quad, lanes: Code): void {
    const selectors = quad.length === 2 ? widenBools(lanes) : [lanes];
    this.store(
      node,
      this.load(node).map((old, half) => v128.bitselect(quad[half]!, old, selectors[half]!)),
    );
  }

  private activeLanes(): Code {
    if (!this.active) {
      this.active = this.values.temporary('v128');
      this.body.push(this.active.set(quadSelector(this.values.exec, this.at)));
    }
    return this.active.get;
  }
}
