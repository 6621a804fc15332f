import {
  type Block,
  expandCopies,
  type Instruction,
  type IntType,
  type IrFunction,
  terminatorOf,
  type Value,
} from '../../compiler/index.ts';
import { expandAsyncCopies } from '../builtins/opencl/async-copies.ts';
import { reportUnreachable } from '../checks/program-faults.ts';
import { layOutFrame } from '../codegen/frame-layout.ts';
import { cleanUp } from '../lanes/cleanup.ts';
import type { Edge, LaneBlock, LaneFunction, Node, Part } from '../lanes/nodes.ts';
import { type Sweep, sweepOf } from '../lanes/sweep-order.ts';
import { analyseUniformity } from '../lanes/uniformity.ts';
import type { Program } from '../machine/program.ts';
import { lowerAtomicUpdate } from './atomics.ts';
import { flatten, lowerCall, lowerReturn } from './calls.ts';
import { compareIntegers } from './integers.ts';
import { lowerKernelArguments } from './kernel-arguments.ts';
import { Lowering } from './lowering.ts';
import { lowerLoad, lowerStore } from './memory.ts';
import { lowerOperation } from './operations.ts';
import { NotModelled } from './pieces.ts';
import { lowerAlloca } from './private-memory.ts';
import { lowerFence } from './synchronisation.ts';

const WITH_EFFECTS: Record<string, (l: Lowering, instruction: Instruction) => Part[]> = {
  alloca: lowerAlloca,
  load: lowerLoad,
  store: lowerStore,
  atomicrmw: lowerAtomicUpdate,
  cmpxchg: lowerAtomicUpdate,
  fence: lowerFence,
  call: lowerCall,
};
const COPIES_BYTES = new Set(['load', 'call', 'phi', 'select', 'bitcast', 'extractvalue', 'insertvalue', 'and', 'or']);

const phisOf = (block: Block): Instruction[] => block.instructions.filter(({ opcode }) => opcode === 'phi');

/** Whether a phi only carries copies, which may be partly written structs. */
const carriesCopies = ({ operands }: Instruction): boolean =>
  operands.every((operand) => operand.kind !== 'instruction' || COPIES_BYTES.has(operand.opcode));

class FunctionLowering {
  private readonly l: Lowering;
  /** For each block, the lane phis of each IR phi. A loop's extra last block has its own for the header's phis. */
  private readonly phis = new Map<LaneBlock, Map<Instruction, Part[]>>();

  constructor(
    program: Program,
    private readonly fn: LaneFunction,
    private readonly sweep: Sweep,
  ) {
    this.l = new Lowering(program, fn);
  }

  run(): void {
    const { l, fn } = this;
    for (const block of fn.blocks) this.lowerBlock(block);
    if (l.program.options.inspectable) fn.inspectable = l.values;
    cleanUp(fn, l.b.noLanes);
  }

  /** What is not modelled stops the run only if a lane gets there: real IR is full of error paths that none takes. */
  private refusing(lower: () => void): void {
    try {
      lower();
    } catch (error) {
      if (!(error instanceof NotModelled)) throw error;
      this.l.host({}, (call) => call.machine.refuse(call.site, error.message));
    }
  }

  private phisAt(block: LaneBlock): Map<Instruction, Part[]> {
    let phis = this.phis.get(block);
    if (phis) return phis;
    phis = new Map();
    this.phis.set(block, phis);
    const makePhi = (type: Node['type']): Node => block.phis[block.phis.push(this.l.b.detached('phi', type)) - 1]!;
    for (const phi of phisOf(block.source ?? block.loop!.header.source!))
      phis.set(phi, this.l.blankParts(phi.type, carriesCopies(phi), makePhi));
    return phis;
  }

  private lowerBlock(block: LaneBlock): void {
    const { l } = this;
    const { source, loop } = block;
    const instructions = source?.instructions.filter(({ opcode }) => opcode !== 'phi' && opcode !== 'debug') ?? [
      this.fn.steps.at(-1)!.instruction,
    ];
    l.b.forgetExpressions();
    for (const instruction of instructions) {
      const step = l.beginStep(block, source ? instruction : this.backEdgeOf(block));
      this.refusing(() => {
        if (step === block.steps[0]) this.enter(block);
        if (!source) this.addEdge(block, loop!.header, l.b.true, (phi) => this.phisAt(block).get(phi)!);
        else if (instruction === terminatorOf(source)) this.lowerTerminator(block, instruction);
        else l.values.set(instruction, (WITH_EFFECTS[instruction.opcode] ?? lowerOperation)(l, instruction));
      });
    }
  }

  /** The branch that stands for a loop's extra last block. */
  private backEdgeOf(last: LaneBlock): Instruction {
    return (
      this.fn.blocks.findLast(({ edges }) => edges.some(({ to }) => to === last))?.steps.at(-1)?.instruction ??
      terminatorOf(last.loop!.header.source!)
    );
  }

  private enter(block: LaneBlock): void {
    const { l, fn } = this;
    const { step } = l.b;
    step.isEvent = block.loop?.header === block;
    const phis = this.phisAt(block);
    for (const phi of block.phis) phi.step = step;
    if (block.source) for (const [phi, parts] of phis) l.values.set(phi, parts);
    if (block.index > 0) return;
    if (fn.source === l.program.kernel) return lowerKernelArguments(l);
    for (const parameter of fn.source.params) {
      const parts = l.blankParts(parameter.type, true, (type) =>
        Object.assign(l.b.detached('parameter', type, step), { varying: type !== 'mask' }),
      );
      l.values.set(parameter, parts);
      fn.parameters.push(...flatten(l, parts));
    }
  }

  private addEdge(from: LaneBlock, to: LaneBlock, condition: Node, incoming: (phi: Instruction) => Part[]): void {
    const { l } = this;
    const edge: Edge = { to, condition, lanes: l.b.ballot(condition), moves: [] };
    for (const [phi, parts] of this.phisAt(to)) {
      const values = flatten(l, incoming(phi), parts);
      for (const [index, node] of flatten(l, parts).entries())
        if (node.kind === 'phi') edge.moves.push({ phi: node, value: values[index]! });
    }
    from.edges.push(edge);
  }

  private lowerTerminator(block: LaneBlock, instruction: Instruction): void {
    const { l } = this;
    const { b } = l;
    const { opcode, blocks: targets } = instruction;
    if (opcode === 'ret') return lowerReturn(l, instruction);
    if (opcode === 'unreachable') return void l.host({}, reportUnreachable);
    if (opcode === 'indirectbr') throw new NotModelled('the instruction indirectbr');
    const [subject, ...cases] = l.operandsOf(instruction);
    let conditions = [b.true];
    if (subject) {
      l.use(subject, 'decides a branch');
      const { bits } = instruction.operands[0]!.type as IntType;
      const matches =
        opcode === 'br'
          ? [subject[0]!.node]
          : cases.map((label) => compareIntegers(l, 'eq', bits, subject, label).node);
      const otherwise = b.op(
        'not',
        matches.reduce((any, match) => b.op('or', any, match), b.false),
      );
      conditions = opcode === 'br' ? [...matches, otherwise] : [otherwise, ...matches];
    }
    const merged = new Map<Block, Node>();
    for (const [index, target] of targets.entries())
      merged.set(target, b.op('or', merged.get(target) ?? b.false, conditions[index]!));
    const incoming = (phi: Instruction): Value => phi.operands[phi.blocks.indexOf(block.source!)]!;
    for (const [target, condition] of merged) {
      this.addEdge(block, this.sweep.destination(block, target), condition, (phi) => l.partsOf(incoming(phi)));
    }
  }
}

/** Turns an IR function into lane code that is ready for code generation. */
export function lowerFunction(program: Program, source: IrFunction): LaneFunction {
  expandCopies(program.module, source);
  expandAsyncCopies(program.module, source);
  const sweep = sweepOf(source);
  const fn: LaneFunction = {
    ...{
      source,
      blocks: sweep.blocks,
      isIrreducible: sweep.isIrreducible,
      steps: [],
      parameters: [],
      inspectable: new Map(),
    },
    ...{ privateVariables: [], privateBytes: 0, slotBytes: 0 },
  };
  new FunctionLowering(program, fn, sweep).run();
  analyseUniformity(fn);
  layOutFrame(fn, program.waveSize, program.options.inspectable);
  return fn;
}
