import { pointerRoots } from '../analysis/pointer-roots.ts';
import {
  constantInt,
  type Instruction,
  type IrFunction,
  instructionsOf,
  type Module,
  type Value,
} from '../ir/model.ts';
import { elementCount, elementOf, VOID } from '../ir/types.ts';
import { isPlainBytes } from './byte-ranges.ts';
import { instructionAt, Replacements } from './editing.ts';

const isAlloca = (value: Value): boolean => value.kind === 'instruction' && value.opcode === 'alloca';

/** Each value's user, if it has just one. */
function soleUsers(fn: IrFunction): Map<Value, Instruction | undefined> {
  const users = new Map<Value, Instruction | undefined>();
  for (const user of instructionsOf(fn))
    for (const operand of user.operands) users.set(operand, users.has(operand) ? undefined : user);
  return users;
}

/**
 * Clang reads `p->x` by loading the whole vector, and writes it by storing the whole vector back. That would race with
 * work-items that use the other components, so this makes each an access to the one component, as in the source.
 */
export function narrowComponentAccesses({ layout }: Module, fn: IrFunction): void {
  const isCandidate = ({ opcode, type, operands, flags }: Instruction): boolean =>
    opcode === 'load' &&
    type.kind === 'vector' &&
    isPlainBytes(type) &&
    flags.length === 0 &&
    !pointerRoots(operands[0]!).every(isAlloca);
  if (!instructionsOf(fn).some(isCandidate)) return;
  const users = soleUsers(fn);
  const replacements = new Replacements();
  for (const { instructions } of fn.blocks) {
    for (let at = 0; at < instructions.length; at++) {
      const [load, user, store] = instructions.slice(at, at + 3) as [Instruction, Instruction?, Instruction?];
      if (!user || !isCandidate(load) || users.get(load) !== user) continue;
      const [pointer, position] = [load.operands[0]!, user.operands.at(-1)!];
      const isRead = user.opcode === 'extractelement';
      const isWrite =
        user.opcode === 'insertelement' &&
        store?.opcode === 'store' &&
        users.get(user) === store &&
        store.operands[1] === pointer;
      const index = Number(constantInt(position));
      if (!(isRead || isWrite) || !(index >= 0 && index < elementCount(load.type))) continue;
      const elementType = elementOf(load.type);
      const offset = index * layout.sizeOf(elementType);
      const claimed = offset | (load.alignment ?? layout.alignOf(load.type));
      const access = { alignment: claimed & -claimed };
      const address = instructionAt(load, 'getelementptr', pointer.type, [pointer, position], { elementType });
      const narrow = isRead
        ? instructionAt(load, 'load', elementType, [address], access)
        : instructionAt(store!, 'store', VOID, [user.operands[1]!, address], access);
      instructions.splice(at, isRead ? 2 : 3, address, narrow);
      if (isRead) replacements.set(user, narrow);
    }
  }
  replacements.applyToAll(fn);
}
