import type { LaneFunction, Step } from '../lanes/nodes.ts';
import { CONTROL, EXIT, EXIT_BITS, FRAME } from '../machine/memory-map.ts';
import type { Runtime } from '../machine/runtime.ts';
import {
  branch,
  branchTable,
  Callable,
  type Code,
  call,
  type Local,
  leave,
  loop,
  Scope,
  Target,
  when,
} from '../wasm/code.ts';
import { i32, i64, isNonZero64, readWord, writeWord } from '../wasm/instructions.ts';
import { isBarrier, suspends } from './frame-layout.ts';
import { QuadRange } from './lane-code.ts';
import { emitSegment } from './segment.ts';
import { type RegionLocals, SegmentValues } from './segment-values.ts';

/** Runs from the segment with the given number, and returns an `EXIT` with the step to go on from. */
export type RegionCode = (frame: number, entry: number) => number;

export interface RegionOptions {
  waveSize: number;
  /** The address of one byte for each step; a segment does not start while its first step's byte is set. */
  stopFlags?: number;
}

const exitWith = (reason: number, pc: number): Code => leave(i32.constant((pc << EXIT_BITS) | reason));

/** One WebAssembly function made of consecutive segments, which jump to each other without leaving it. */
class RegionEmitter {
  /** Branching to a segment's scope ends that scope, right before the segment's code. */
  private readonly scopes: Scope[];
  private readonly entries: Map<number, number>;
  private dispatch!: Target;

  constructor(
    private readonly runtime: Runtime,
    private readonly fn: LaneFunction,
    private readonly segments: Step[][],
    private readonly options: RegionOptions,
    private readonly region: RegionLocals,
    private readonly entry: Local,
  ) {
    this.scopes = segments.map(() => new Scope(0x02));
    this.entries = new Map(segments.map((steps, index) => [steps[0]!.pc, index]));
  }

  emit(): Code {
    const { scopes, segments } = this;
    const body = loop((dispatch) => {
      this.dispatch = dispatch;
      let code = branchTable(
        this.entry.get,
        scopes.map((scope) => new Target(scope)),
      );
      for (const [index, scope] of scopes.entries()) {
        scope.body = code;
        code = [scope, this.emitOne(segments[index]!, index)];
      }
      return code;
    });
    return [body, this.jump(segments.at(-1)!.at(-1)!.pc + 1, segments.length)];
  }

  private jump(pc: number, from: number): Code {
    const index = this.entries.get(pc);
    if (index === undefined) return exitWith(pc === this.fn.steps.length ? EXIT.finished : EXIT.moved, pc);
    return index > from
      ? branch(new Target(this.scopes[index]!))
      : [this.entry.set(i32.constant(index)), branch(this.dispatch)];
  }

  private startOf(blockIndex: number): number {
    return this.fn.blocks[blockIndex]?.steps[0]?.pc ?? this.fn.steps.length;
  }

  /** Stops before the segment if the scheduler wants control back, and otherwise accounts for it. */
  private admit(steps: Step[]): Code {
    const { pc, isEvent } = steps[0]!;
    const { stopFlags } = this.options;
    const length = i32.constant(steps.length);
    const tooLong = i32.lt_s(readWord(CONTROL.budget), length);
    const lanes = i64.mul(i64.popcnt(this.region.exec.get), i64.constant(steps.length));
    const zero = i32.constant(0);
    return [
      isEvent ? when(i32.eqz(readWord(CONTROL.fuel)), exitWith(EXIT.fuel, pc)) : [],
      when(
        stopFlags === undefined ? tooLong : i32.or(tooLong, i32.load8(zero, stopFlags + pc)),
        exitWith(EXIT.budget, pc),
      ),
      isEvent ? writeWord(CONTROL.fuel, i32.sub(readWord(CONTROL.fuel), i32.constant(1))) : [],
      writeWord(CONTROL.budget, i32.sub(readWord(CONTROL.budget), length)),
      writeWord(CONTROL.segmentEnd, i32.constant(pc + steps.length)),
      i64.store(zero, i64.add(i64.load(zero, CONTROL.threadInstructions), lanes), CONTROL.threadInstructions),
    ];
  }

  private emitOne(steps: Step[], index: number): Code {
    const { frame, exec } = this.region;
    const [first, last] = [steps[0]!, steps.at(-1)!];
    const { block } = first;
    const waiting = FRAME.waiting + 8 * block.index;
    const startsBlock = first === block.steps[0];
    const enterBlock = [
      i64.store(frame.get, i64.constant(0), waiting),
      i64.store(frame.get, exec.get, FRAME.exec),
      when(readWord(CONTROL.observeBlocks), call(this.runtime.imports.enterBlock, i32.constant(block.index))),
    ];
    const header = last === block.steps.at(-1) && block.loop?.last === block ? block.loop.header : undefined;
    const goesRound = header && isNonZero64(i64.load(frame.get, FRAME.waiting + 8 * header.index));
    return [
      exec.set(i64.load(frame.get, startsBlock ? waiting : FRAME.exec)),
      when(i64.eqz(exec.get), this.jump(this.startOf(startsBlock ? block.skipTo : block.index + 1), index)),
      this.admit(steps),
      startsBlock ? enterBlock : [],
      emitSegment(new SegmentValues(this.runtime, this.region, this.options.waveSize), steps),
      suspends(last) ? exitWith(isBarrier(last) ? EXIT.barrier : EXIT.moved, last.pc + 1) : [],
      goesRound ? when(goesRound, this.jump(header.steps[0]!.pc, index)) : [],
    ];
  }
}

export function compileRegion(
  runtime: Runtime,
  fn: LaneFunction,
  segments: Step[][],
  options: RegionOptions,
): Callable {
  const name = `${fn.source.name.slice(0, 60)}+${segments[0]![0]!.pc}`.replace(/[^ -~]/g, '_');
  const callable = new Callable(name, ['i32', 'i32'], 'i32', (locals, frame, entry) => {
    const region: RegionLocals = { locals, frame: frame!, exec: locals.take('i64'), quads: new QuadRange(locals) };
    return new RegionEmitter(runtime, fn, segments, options, region, entry!).emit();
  });
  runtime.linker.compile(callable);
  return callable;
}
