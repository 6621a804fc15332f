import { type Instruction, readBits, type Value, writeBits } from '../../../compiler/index.ts';
import { blankContents, type Contents, flatten, MARK, type MemoryView } from './memory.ts';
import { markOf } from './value.ts';

/** Where a debug record says that its variable is. Nothing, if that cannot be worked out. */
export type Whereabouts = { address: number } | { contents: Contents } | undefined;

type Operation = { name: string; args: (bigint | string)[] };

const BINARY: Record<string, (a: bigint, b: bigint) => bigint | undefined> = {
  plus: (a, b) => a + b,
  minus: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b ? a / b : undefined),
  mod: (a, b) => (b ? a % b : undefined),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << (b & 63n),
  shr: (a, b) => (a < 0n ? undefined : a >> (b & 63n)),
  shra: (a, b) => a >> (b & 63n),
};

const parsed = new WeakMap<Instruction, Operation[]>();

function operationsOf(record: Instruction): Operation[] {
  if (parsed.has(record)) return parsed.get(record)!;
  const operations: Operation[] = [];
  for (const item of record.debug!.expression.items) {
    // AMD's LLVM spells operations as calls, and these two say no more than the record's kind does.
    if (typeof item === 'string' && /^DIOp(Arg\(0|Deref)/.test(item)) continue;
    const fragment = typeof item === 'string' && /^DIOpFragment\((\d+), *(\d+)/.exec(item);
    if (fragment) operations.push({ name: 'LLVM_fragment', args: fragment.slice(1).map(BigInt) });
    else if (typeof item === 'string' && !item.startsWith('DW_ATE'))
      operations.push({ name: item.replace('DW_OP_', ''), args: [] });
    else operations.at(-1)?.args.push(item as bigint | string);
  }
  // `constu N, swap, xderef` only names an address space, which the pointer's type tells as well.
  const space = operations.findIndex(({ name }) => name === 'xderef');
  if (space >= 2) operations.splice(space - 2, 3);
  parsed.set(record, operations);
  return operations;
}

/** The bytes of its variable that a record describes, if not all. */
export function fragmentOf(record: Instruction): { offset: number; size: number } | undefined {
  const args = operationsOf(record).find(({ name }) => name === 'LLVM_fragment')?.args;
  return args && { offset: Math.floor(Number(args[0]) / 8), size: Math.ceil(Number(args[1]) / 8) };
}

function numberOf({ type }: Value, { bytes }: Contents): bigint {
  if (type.kind === 'int') return BigInt.asIntN(Math.max(type.bits, 2), readBits(bytes, 0, bytes.length));
  const bits = readBits(bytes, 0, Math.min(8, bytes.length));
  const space = type.kind === 'pointer' && (type.space === 'lds' || type.space === 'private') ? type.space : undefined;
  return type.kind === 'pointer' ? BigInt(flatten(bits, bytes.length, space)) : bits;
}

/** Runs a record's DWARF expression on its operands. */
export function evaluateRecord(record: Instruction, inputs: Contents[], memory: MemoryView): Whereabouts {
  const operations = operationsOf(record).filter(({ name }) => name !== 'LLVM_fragment');
  const isDeclare = record.debug!.kind === 'declare';
  if (inputs.length === 0) return undefined;
  if (
    !isDeclare &&
    operations.every(({ name }) => name === 'stack_value') &&
    record.operands[0]!.type.kind !== 'pointer'
  )
    return { contents: inputs[0]! };
  const mark = Math.max(...inputs.map(markOf));
  if (mark !== MARK.defined) return isDeclare ? undefined : { contents: blankContents(8, mark) };
  const numbers = record.operands.map((operand, index) => numberOf(operand, inputs[index]!));
  const stack = operations.some(({ name }) => name === 'LLVM_arg') ? [] : [numbers[0]];
  for (const [index, { name, args }] of operations.entries()) {
    const [top, argument] = [stack.at(-1) ?? 0n, typeof args[0] === 'bigint' ? args[0] : 0n];
    if (name === 'LLVM_arg') stack.push(numbers[Number(argument)]);
    else if (name === 'constu' || name === 'consts') stack.push(BigInt.asIntN(64, argument));
    else if (name === 'plus_uconst') stack.splice(-1, 1, top + argument);
    else if (name === 'LLVM_convert')
      stack.splice(
        -1,
        1,
        (args[1] === 'DW_ATE_signed' ? BigInt.asIntN : BigInt.asUintN)(Math.min(128, Number(argument)), top),
      );
    else if (name === 'deref' && !isDeclare && index === operations.length - 1) return { address: Number(top) };
    else if (name === 'deref') stack.splice(-1, 1, readBits(memory.read(memory.rangeAt(Number(top), 8)).bytes, 0, 8));
    else if (Object.hasOwn(BINARY, name)) stack.splice(-2, 2, BINARY[name]!(stack.at(-2) ?? 0n, top));
    else if (name !== 'stack_value') return undefined;
    if (stack.at(-1) === undefined) return undefined;
  }
  if (isDeclare) return { address: Number(stack.at(-1)) };
  const contents = blankContents(8);
  writeBits(contents.bytes, 0, 8, stack.at(-1)!);
  return { contents };
}
