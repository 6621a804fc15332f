import { pointerRoots } from '../analysis/pointer-roots.ts';
import { type Instruction, type IrFunction, type Module, terminatorOf, type Value } from '../ir/model.ts';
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

/**
 * Passes a returned pointer that may lead into the function's own variables through `gpudbg.dangling`, which makes it
 * poison in the lanes where it does.
 */
export function markDanglingResults(module: Module, fn: IrFunction): void {
  if (fn.signature.result.kind !== 'pointer') return;
  const callee: Value = { kind: 'global', name: 'gpudbg.dangling', type: module.layout.pointerTo('flat') };
  for (const block of fn.blocks) {
    const exit = terminatorOf(block);
    if (exit.opcode !== 'ret') continue;
    const result = exit.operands[0]!;
    const locals = pointerRoots(result).filter((root) => root.kind === 'instruction' && root.opcode === 'alloca');
    if (locals.length === 0) continue;
    const marked = instructionAt(exit, 'call', result.type, [result, ...locals], { callee });
    block.instructions.splice(-1, 0, marked);
    exit.operands = [marked];
  }
}
