import type { Value } from '../ir/model.ts';

const KEEPS_ALLOCATION = new Set(['getelementptr', 'bitcast', 'addrspacecast', 'freeze']);

/** The values that a pointer may be derived from by address arithmetic, casts, phis and selects. */
export function pointerRoots(pointer: Value): Value[] {
  const seen = new Set([pointer]);
  const roots: Value[] = [];
  for (const value of seen) {
    const { opcode = '', operands = [] } = value.kind === 'instruction' || value.kind === 'expression' ? value : {};
    if (KEEPS_ALLOCATION.has(opcode)) seen.add(operands[0]!);
    else if (opcode === 'phi' || opcode === 'select')
      for (const source of operands.slice(opcode === 'phi' ? 0 : 1)) seen.add(source);
    else roots.push(value);
  }
  return roots;
}
