import { type Block, type Instruction, type IrFunction, terminatorOf, type Value } from '../ir/model.ts';
import { flowOf, placeholderFor, Replacements } from './editing.ts';
import { renamePredecessor } from './expand-copies.ts';

/** What only moves bits or addresses about. Arithmetic and loads stay even if unused, since they may be at fault. */
const PLUMBING = new Set([
  ...['alloca', 'getelementptr', 'addrspacecast', 'bitcast', 'phi'],
  ...['insertvalue', 'extractvalue', 'insertelement', 'extractelement'],
]);

export function removeUnusedPlumbing(fn: IrFunction): void {
  const isRoot = ({ opcode, flags }: Instruction): boolean => !PLUMBING.has(opcode) || flags[0] === 'placeholder';
  const used = new Set<Instruction>();
  const use = (value: Value | undefined): void => {
    if (value?.kind === 'instruction' && !isRoot(value)) used.add(value);
  };
  for (const { instructions } of fn.blocks) {
    for (const instruction of instructions) {
      if (!isRoot(instruction)) continue;
      instruction.operands.forEach(use);
      use(instruction.callee);
    }
  }
  for (const { operands } of used) operands.forEach(use);
  for (const block of fn.blocks)
    block.instructions = block.instructions.filter((kept) => isRoot(kept) || used.has(kept));
}

/** Drops the blocks that nothing reaches, and joins each block to its only successor if it is the only way in. */
export function simplifyBlocks(fn: IrFunction, inspectable: boolean): void {
  const flow = flowOf(fn);
  const replacements = new Replacements();
  for (const { instructions } of flow.order) {
    for (const phi of instructions) {
      if (phi.opcode !== 'phi') break;
      phi.operands = phi.operands.filter((_, at) => flow.reaches(phi.blocks[at]!));
      phi.blocks = phi.blocks.filter((from) => flow.reaches(from));
      if (phi.operands.length === 1) replacements.set(phi, phi.operands[0]!);
    }
  }
  const joined = new Set<Block>();
  for (const block of flow.order) {
    if (joined.has(block)) continue;
    for (;;) {
      const jump = terminatorOf(block);
      const next = jump.blocks[0]!;
      if (jump.opcode !== 'br' || jump.blocks.length > 1 || flow.predecessorsOf(next).length > 1) break;
      block.instructions.pop();
      if (inspectable && jump.metadata.has('dbg')) block.instructions.push(placeholderFor(jump));
      for (const instruction of next.instructions) block.instructions.push(instruction);
      joined.add(next);
      renamePredecessor(block, next);
    }
  }
  fn.blocks = fn.blocks.filter((block) => flow.reaches(block) && !joined.has(block));
  replacements.applyToAll(fn);
}
