import type { DataLayout } from '../ir/data-layout.ts';
import { constantInt, type Instruction, type Value } from '../ir/model.ts';
import { type IrType, memberType } from '../ir/types.ts';

/** No instruction needs more. */
export const WIDEST_ALIGNMENT = 16;
/** What HIP and CUDA make structs of, and other languages scalars and vectors. */
const NUMBER =
  /^struct\.(__half2?|__hip_bfloat162?|HIP_vector_type|(u?(char|short|int|long|longlong)|float|double)[1-4])(\.\d+)?$/;

/** What a pointer points at, as far as the instruction that made it says. */
function pointeeOf(pointer: Value): IrType | undefined {
  if (pointer.kind !== 'instruction' && pointer.kind !== 'expression') return undefined;
  const { opcode, operands, elementType } = pointer;
  if (opcode === 'addrspacecast') return pointeeOf(operands[0]!);
  if (opcode === 'alloca') return elementType;
  if (opcode !== 'getelementptr') return undefined;
  return operands
    .slice(2)
    .reduce((type, index) => type && memberType(type, Number(constantInt(index) ?? 0)), elementType);
}

/** Whether a `memcpy` is how clang assigns one `half` or `float4`. */
function assignsNumber(layout: DataLayout, { operands: [to, from, size] }: Instruction): boolean {
  return [to!, from!].some((pointer) => {
    const type = pointeeOf(pointer);
    return type?.kind === 'struct' && NUMBER.test(type.name ?? '') && layout.sizeOf(type) === Number(constantInt(size));
  });
}

/** The flag `copy` tells checks that the bytes are moved, not used. */
export type CopyAccesses = Record<'load' | 'store', Pick<Instruction, 'flags' | 'alignment'>>;

/** The load and the store that stand for a `memcpy`, `memmove` or `memset`. */
export function accessesOfCopy(layout: DataLayout, call: Instruction): CopyAccesses {
  const flags = assignsNumber(layout, call) ? [] : ['copy'];
  const claimed = (index: number): number => Math.min(call.argumentAlignments?.[index] ?? 1, WIDEST_ALIGNMENT);
  return { load: { alignment: claimed(1), flags }, store: { alignment: claimed(0), flags } };
}

export const BYTEWISE: CopyAccesses = {
  load: { alignment: 1, flags: ['copy'] },
  store: { alignment: 1, flags: ['copy'] },
};
