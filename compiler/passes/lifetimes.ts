import { pointerRoots } from '../analysis/pointer-roots.ts';
import type { Instruction, IrFunction, Module, Value } from '../ir/model.ts';
import { VOID } from '../ir/types.ts';
import { flowOf, instructionAt } from './editing.ts';

const ADDRESS_STEPS = new Set(['addrspacecast', 'getelementptr']);

/**
 * Makes a variable that stayed in memory undefined again whenever its declaration is reached. Otherwise one in a loop,
 * or in a function inlined there, would seem to have been written because it was in an earlier round.
 */
export function restartLifetimes(module: Module, fn: IrFunction): void {
  const [entry, ...rest] = flowOf(fn).order;
  const untouched = new Set<Value>(entry!.instructions.filter(({ opcode }) => opcode === 'alloca'));
  const callee: Value = { kind: 'global', name: 'llvm.lifetime.start.p5', type: module.layout.pointerTo('flat') };
  /** The objects that this is the first to use. */
  const touch = ({ opcode, operands }: Instruction): Value[] =>
    ADDRESS_STEPS.has(opcode)
      ? []
      : operands.flatMap((operand) =>
          operand.type.kind === 'pointer' ? pointerRoots(operand).filter((root) => untouched.delete(root)) : [],
        );
  if (untouched.size > 0) entry!.instructions.forEach(touch);
  for (const block of rest) {
    if (untouched.size === 0) return;
    block.instructions = block.instructions.flatMap((instruction) => {
      const [object] = touch(instruction);
      const { debug } = instruction;
      if (!object || debug?.kind !== 'declare' || debug.variable.fields.has('arg')) return instruction;
      return [instructionAt(instruction, 'call', VOID, [object], { callee }), instruction];
    });
  }
}
