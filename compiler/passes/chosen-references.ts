import type { DataLayout } from '../ir/data-layout.ts';
import type { Block, Instruction, IrFunction, Value } from '../ir/model.ts';
import { instructionAt, Replacements } from './editing.ts';
import type { Addresses } from './private-objects.ts';
import { removeUnusedPlumbing } from './tidy.ts';

const MAY_WRITE = new Set(['store', 'call', 'atomicrmw', 'cmpxchg']);

/**
 * `std::max` and its like choose between two references, which would keep both variables in memory. Where the choice
 * is read before anything is written, this reads each variable first and chooses between the values.
 */
export function loadBeforeChoosing(layout: DataLayout, fn: IrFunction, addresses: Addresses): void {
  const replacements = new Replacements();
  const isSafe = (load: Instruction, pointer: Value): boolean => {
    const { object, offset = -1 } = addresses.get(pointer) ?? {};
    return !!object && offset >= 0 && offset + layout.storeSize(load.type) <= object.bytes;
  };
  const loadIn = (from: Block, load: Instruction, pointer: Value): Instruction => {
    const early = instructionAt(load, 'load', load.type, [pointer], { alignment: load.alignment });
    from.instructions.splice(-1, 0, early);
    return early;
  };
  for (const block of fn.blocks) {
    if (block.instructions[0]!.opcode !== 'phi') continue;
    const end = block.instructions.findIndex(({ opcode }) => MAY_WRITE.has(opcode));
    const beforeWrites = block.instructions.slice(0, end);
    for (const load of beforeWrites) {
      const choice = load.operands[0];
      if (load.opcode !== 'load' || load.ordering || load.flags.length > 0) continue;
      if (choice?.kind !== 'instruction' || choice.opcode !== 'phi' || !beforeWrites.includes(choice)) continue;
      if (!choice.operands.every((pointer) => isSafe(load, pointer))) continue;
      const values = choice.operands.map((pointer, at) => loadIn(choice.blocks[at]!, load, pointer));
      block.instructions.unshift(instructionAt(load, 'phi', load.type, values, { blocks: [...choice.blocks] }));
      replacements.set(load, block.instructions[0]!);
    }
  }
  replacements.applyToAll(fn);
  if (replacements.size > 0) removeUnusedPlumbing(fn);
}
