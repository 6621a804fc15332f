import { alignUp, constantInt, type Instruction, type IrType, type PointerType } from '../../compiler/index.ts';
import type { Node, Part } from '../lanes/nodes.ts';
import { APERTURE, FRAME } from '../machine/memory-map.ts';
import { i32 } from '../wasm/instructions.ts';
import type { Lowering } from './lowering.ts';
import { NotModelled } from './pieces.ts';

/** What the hardware's scratch memory allows one lane. */
const MAX_PRIVATE_BYTES = 2 ** 18;
/** Every frame's private memory starts at a multiple of this. */
export const PRIVATE_ALIGNMENT = 256;

/** Reserves bytes in each lane's private memory for as long as the function runs, and points at them. */
export function allocatePrivate(
  l: Lowering,
  type: IrType,
  count: number,
  alignment: number,
  pointer: PointerType,
): Part {
  const { b, fn } = l;
  const bytes = l.layout.sizeOf(type) * count;
  const offset = alignUp(fn.privateBytes, alignment);
  if (!(bytes >= 0 && offset + bytes <= MAX_PRIVATE_BYTES))
    throw new NotModelled(`more than ${MAX_PRIVATE_BYTES / 1024} KiB of private memory in a function`);
  if (alignment > PRIVATE_ALIGNMENT)
    throw new NotModelled(`a private variable aligned to more than ${PRIVATE_ALIGNMENT} bytes`);
  const index = fn.privateVariables.push({ instruction: l.instruction, offset, bytes }) - 1;
  fn.privateBytes = offset + bytes;
  const header = (field: number): Node =>
    b.state(`frame ${field}`, 'i32', false, (frame) => i32.add(frame, i32.constant(field)));
  const address = b.op('add', header(FRAME.privateAddress), offset);
  const node = pointer.bits === 64 ? b.op('or', b.op('to_i64_u', address), BigInt(APERTURE.private) << 32n) : address;
  return { ...l.defined(node), allocation: b.op('add', header(FRAME.firstAllocation), index) };
}

export function lowerAlloca(l: Lowering, { operands, elementType, alignment, type }: Instruction): Part[] {
  const count = operands[0] ? constantInt(operands[0]) : 1n;
  if (count === undefined || l.b.step.block.loop) throw new NotModelled('an alloca of run-time size, or in a loop,');
  return [
    allocatePrivate(l, elementType!, Number(count), alignment ?? l.layout.alignOf(elementType!), type as PointerType),
  ];
}
