import { InputError } from '../../compiler/index.ts';
import { laneBytes, type Node } from '../lanes/nodes.ts';
import { MAX_LANES, SCRATCH, SCRATCH_BYTES } from '../machine/memory-map.ts';
import type { Runtime } from '../machine/runtime.ts';
import { type Callable, type Code, call, type Local, type Locals, type WasmType } from '../wasm/code.ts';
import { i32, v128 } from '../wasm/instructions.ts';
import type { EffectContext } from './effect-context.ts';
import { constantCode, loadScalar, type QuadRange, splat, storeScalar, wasmTypeOf } from './lane-code.ts';

/** The locals that all segments of one WebAssembly function share. */
export interface RegionLocals {
  locals: Locals;
  frame: Local;
  exec: Local;
  quads: QuadRange;
}

/** Fills a row with one vector. */
export function spreadHelper({ linker }: Runtime, laneSize: number, waveSize: number): Callable {
  const bytes = laneSize * waveSize;
  return linker.helper(`spread ${bytes}`, ['i32', 'v128'], undefined, (_, row, vector) =>
    Array.from({ length: bytes / 16 }, (_, index) => v128.store(row!.get, vector!.get, 16 * index)),
  );
}

/** Where the values of one segment are: scalars in locals, rows in the frame or in scratch memory. */
export class SegmentValues implements EffectContext {
  readonly exec: Code;
  /** Reads scalars from the frame. It runs first, so that moving a phi's next value cannot disturb its readers. */
  readonly prologue: Code[] = [];
  /** Code that must run before the effect being emitted. */
  readonly preparations: Code[] = [];
  private readonly scalars = new Map<Node, Local>();
  private readonly scratch = new Map<Node, number>();
  private readonly taken: Local[] = [];
  private scratchEnd = SCRATCH;

  constructor(
    readonly runtime: Runtime,
    readonly region: RegionLocals,
    private readonly waveSize: number,
  ) {
    this.exec = region.exec.get;
  }

  temporary(type: WasmType): Local {
    const local = this.region.locals.take(type);
    this.taken.push(local);
    return local;
  }

  release(): void {
    for (const local of this.taken) this.region.locals.release(local);
  }

  isDefined(node: Node): boolean {
    return this.scalars.has(node);
  }

  scalar(node: Node): Code {
    if (node.kind === 'constant') return constantCode(node);
    let local = this.scalars.get(node);
    if (!local) {
      if (node.varying || (node.slot < 0 && !node.address))
        throw new Error(`a ${node.kind} node is not at hand as a scalar`);
      local = this.temporary(wasmTypeOf(node.type));
      this.scalars.set(node, local);
      this.prologue.push(local.set(loadScalar(node.type, ...this.place(node))));
    }
    return local.get;
  }

  define(node: Node, value: Code): Code {
    const local = this.scalars.get(node) ?? this.temporary(wasmTypeOf(node.type));
    this.scalars.set(node, local);
    return [local.set(value), node.slot < 0 ? [] : storeScalar(node.type, this.region.frame.get, local.get, node.slot)];
  }

  /** A node's place in memory, as a base and a constant offset. */
  place(node: Node): [base: Code, offset: number] {
    if (node.address) return [node.address(this.region.frame.get), 0];
    if (node.slot >= 0) return [this.region.frame.get, node.slot];
    if (!this.scratch.has(node))
      this.scratch.set(node, this.takeScratch(node.varying ? laneBytes(node.type) * MAX_LANES : 16));
    return [i32.constant(0), this.scratch.get(node)!];
  }

  home(node: Node): Code {
    const [base, offset] = this.place(node);
    const isOnlyInLocal = node.kind === 'constant' || (node.slot < 0 && this.scalars.has(node) && !node.address);
    if (isOnlyInLocal) this.preparations.push(storeScalar(node.type, base, this.scalar(node), offset));
    return i32.add(base, i32.constant(offset));
  }

  row(node: Node): Code {
    if (node.varying) return this.home(node);
    const row = i32.constant(this.takeScratch(laneBytes(node.type) * MAX_LANES));
    const spread = spreadHelper(this.runtime, laneBytes(node.type), this.waveSize);
    this.preparations.push(call(spread, row, splat(node.type, this.scalar(node))));
    return row;
  }

  private takeScratch(bytes: number): number {
    this.scratchEnd += bytes;
    if (this.scratchEnd > SCRATCH + SCRATCH_BYTES)
      throw new InputError('an instruction works on too many values at once');
    return this.scratchEnd - bytes;
  }
}
