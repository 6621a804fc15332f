import {
  type Instruction,
  type IrType,
  type PointerType,
  pointerRoots,
  typeName,
  type Value,
} from '../../compiler/index.ts';
import { reportFalseUniform } from '../checks/false-uniform.ts';
import { type Loaded, readFirstLane, readingEffect, storeEffect } from '../codegen/effects.ts';
import { piecesOf } from '../codegen/memory-code.ts';
import type { Part } from '../lanes/nodes.ts';
import type { AccessShape, AccessSite, Atomicity, Field } from '../machine/access.ts';
import { MAX_ACCESS_BYTES, MEMORY_KIND } from '../machine/memory-map.ts';
import { bufferPlaceOf, loadFromBuffer, storeToBuffer } from './buffer-resources.ts';
import { lookUpAllocation } from './casts.ts';
import type { Lowering } from './lowering.ts';
import {
  bytesOfPiece,
  intPiece,
  leavesOf,
  NotModelled,
  type Piece,
  pieceCount,
  piecesOfType,
  repack,
  undefinedByte,
} from './pieces.ts';
import { isSplitCopy } from './split-copies.ts';
import { replacesBits, withFieldsWritten } from './undefined-bits.ts';

const { global, constant, lds, private: own } = MEMORY_KIND;
const REACHABLE_KINDS: Partial<Record<PointerType['space'], number>> = {
  flat: global | constant | lds | own,
  global: global | constant,
  constant: global | constant,
  lds,
  private: own,
};

/** A pointer to access memory through. `value` lets the simulator work out statically where it can point. */
export interface Address {
  part: Part;
  type: PointerType;
  value?: Value;
}

export interface AccessOptions {
  alignment?: number;
  atomicity?: Atomicity;
  isVolatile?: boolean;
  /** Whether the bytes are only moved, as by `memcpy`. */
  isCopy?: boolean;
}

export const addressOf = (l: Lowering, value: Value): Address => ({
  part: l.partsOf(value)[0]!,
  type: value.type as PointerType,
  value,
});

function mayBePrivate(l: Lowering, pointer: Value): boolean {
  return pointerRoots(pointer).some((root) => {
    if (root.kind === 'global') return false;
    if (root.kind === 'parameter' && l.fn.source === l.program.kernel) return root.attributes.has('byval');
    const { space } = root.type as PointerType;
    return space === 'flat' || space === 'private';
  });
}

/** A scalar or vector inside the accessed type, with the fields of memory that hold it. */
interface Leaf {
  pieces: Piece[];
  fields: Field[];
}

function leavesInMemory(l: Lowering, type: IrType): Leaf[] {
  return leavesOf(l.layout, type).map((leaf) => {
    const pieces = piecesOfType(leaf.type);
    if (pieces.some(({ bits }) => bits % 8 !== 0))
      return { pieces, fields: piecesOf(l.layout.storeSize(leaf.type), leaf.offset) };
    let end = leaf.offset;
    const fields = pieces.flatMap((piece) => {
      end += bytesOfPiece(piece);
      return piecesOf(bytesOfPiece(piece), end - bytesOfPiece(piece));
    });
    return { pieces, fields };
  });
}

export const fieldsOf = (l: Lowering, type: IrType): Field[] => leavesInMemory(l, type).flatMap((leaf) => leaf.fields);

export function describeAccess(
  l: Lowering,
  operation: AccessShape['operation'],
  address: Address,
  type: IrType,
  options: AccessOptions,
): AccessSite {
  let kinds = REACHABLE_KINDS[address.type.space];
  const size = l.layout.storeSize(type);
  if (kinds === undefined || (address.type.bits !== 32 && address.type.bits !== 64)) {
    throw new NotModelled(`an access through ${typeName(address.type)}`);
  }
  if (size > MAX_ACCESS_BYTES) throw new NotModelled(`a load or store of more than ${MAX_ACCESS_BYTES} bytes`);
  if (operation !== 'load') kinds &= address.type.space === 'constant' ? 0 : ~constant;
  if (kinds !== own && address.value && !mayBePrivate(l, address.value)) kinds &= ~own;
  l.use([address.part], 'decides an address');
  l.b.step.isEvent ||= l.program.options.preemptible && (kinds & (global | lds)) !== 0;
  const shape: AccessShape = {
    ...{ operation, kinds, size, pointerBits: address.type.bits, marksPages: l.program.options.inspectable },
    alignment: l.program.checks.has('misaligned-access') ? (options.alignment ?? l.layout.alignOf(type)) : 1,
    fields: fieldsOf(l, type),
  };
  return { ...options, site: l.b.step, shape, type, pointerType: address.type, pointer: address.value };
}

const fieldPieces = (fields: Field[]): Piece[] => fields.map(({ bytes }) => intPiece(8 * bytes));

/** The parts of a value from the fields that an access read. */
export function partsFromMemory(l: Lowering, type: IrType, loaded: Loaded): Part[] {
  const nodes = [...loaded.fields];
  return leavesInMemory(l, type).flatMap(({ pieces, fields }) => {
    const parts = fields.map(({ offset, bytes }) => {
      const part = l.defined(nodes.shift()!);
      return l.program.tracksUndefined ? { ...part, undefined: loaded.undefined.slice(offset, offset + bytes) } : part;
    });
    return repack(l.b, parts, fieldPieces(fields), pieces);
  });
}

export function partsToMemory(l: Lowering, type: IrType, parts: Part[]): Loaded {
  const stored: Loaded = { fields: [], undefined: Array(l.layout.storeSize(type)).fill(l.b.noLanes) };
  const rest = [...parts];
  for (const { pieces, fields } of leavesInMemory(l, type)) {
    for (const [index, part] of repack(l.b, rest.splice(0, pieces.length), pieces, fieldPieces(fields)).entries()) {
      stored.fields.push(part.node);
      const { offset, bytes } = fields[index]!;
      for (let byte = 0; byte < bytes; byte++) stored.undefined[offset + byte] = undefinedByte(part, byte);
    }
  }
  return stored;
}

/** Each pointer inside a type: its type, its byte offset, and its place among the value's parts. */
export function pointersIn(l: Lowering, type: IrType): { type: PointerType; offset: number; index: number }[] {
  let first = 0;
  return leavesOf(l.layout, type).flatMap((leaf) => {
    const [element, count] = leaf.type.kind === 'vector' ? [leaf.type.element, leaf.type.count] : [leaf.type, 1];
    const start = first;
    first += pieceCount(leaf.type);
    if (element.kind !== 'pointer') return [];
    return Array.from({ length: count }, (_, n) => ({
      type: element,
      offset: leaf.offset + (n * element.bits) / 8,
      index: start + n * pieceCount(element),
    }));
  });
}

export function load(l: Lowering, address: Address, type: IrType, options: AccessOptions = {}): Part[] {
  if (pieceCount(type) === 0) return [];
  const { part } = address;
  const site = describeAccess(l, 'load', address, type, options);
  const parts = partsFromMemory(l, type, readingEffect(l.b, site, part.node, part.allocation!));
  for (const { type: pointerType, offset, index } of pointersIn(l, type)) {
    const [allocation] = l.host({ args: [parts[index]!.node, part.node], results: ['i32'], pure: true }, (call) =>
      call.machine.pointers.recall(call, pointerType, address.type, offset),
    );
    parts[index] = { ...parts[index]!, allocation };
  }
  return parts;
}

export function store(l: Lowering, address: Address, type: IrType, parts: Part[], options: AccessOptions = {}): void {
  if (parts.length === 0) return;
  const { part } = address;
  const site = describeAccess(l, 'store', address, type, options);
  storeEffect(l.b, site, part.node, part.allocation!, partsToMemory(l, type, parts));
  for (const { type: pointerType, offset, index } of pointersIn(l, type)) {
    l.host({ args: [parts[index]!.node, part.node, parts[index]!.allocation!] }, (call) =>
      call.machine.pointers.remember(call, pointerType, address.type, offset),
    );
  }
}

/** Gives pointers that an atomic returned their allocations. */
export function withAllocations(l: Lowering, type: IrType, parts: Part[]): Part[] {
  return type.kind === 'pointer' ? [lookUpAllocation(l, parts[0]!, type)] : parts;
}

export function accessOptionsOf({
  alignment,
  flags,
  ordering,
  failureOrdering,
  syncScope,
}: Instruction): AccessOptions {
  const atomicity = ordering && { ordering, failureOrdering, scope: syncScope ?? '' };
  return { alignment, atomicity, isVolatile: flags.includes('volatile'), isCopy: flags.includes('copy') };
}

/** Checks an `!amdgpu.uniform` claim, and lets it take effect where the back end of 2017 made a scalar load. */
function applyUniformClaim(l: Lowering, instruction: Instruction, address: Address): Address {
  const { b } = l;
  const carriers = [instruction, address.value!].flatMap((value) =>
    value.kind === 'instruction' ? [value.metadata] : [],
  );
  if (!carriers.some((metadata) => metadata.has('amdgpu.uniform')) || address.type.bits > 64) return address;
  const { space } = address.type;
  const isScalar =
    space === 'constant' || (space === 'global' && carriers.some((metadata) => metadata.has('amdgpu.noclobber')));
  const { node, allocation } = address.part;
  const first = readFirstLane(b, node);
  l.host({ guard: b.ballot(b.op('ne', node, first)), args: [node, allocation!] }, (call) =>
    reportFalseUniform(call, isScalar),
  );
  if (!isScalar || l.program.options.uniform === 'ignore') return address;
  return { ...address, part: { ...address.part, node: first, allocation: readFirstLane(b, allocation!) } };
}

export function lowerLoad(l: Lowering, instruction: Instruction): Part[] {
  const [pointer, options] = [instruction.operands[0]!, accessOptionsOf(instruction)];
  const place = bufferPlaceOf(l, pointer);
  if (place) return loadFromBuffer(l, place, instruction.type, options);
  return load(l, applyUniformClaim(l, instruction, addressOf(l, pointer)), instruction.type, options);
}

export function lowerStore(l: Lowering, instruction: Instruction): Part[] {
  const [value, pointer] = instruction.operands as [Value, Value];
  const options = accessOptionsOf(instruction);
  options.isCopy ||= isSplitCopy(l.fn.source, instruction);
  const parts = l.partsOf(value).map((part) => (replacesBits(value, pointer) ? withFieldsWritten(l.b, part) : part));
  const place = bufferPlaceOf(l, pointer);
  if (place) storeToBuffer(l, place, value.type, parts, options);
  else store(l, addressOf(l, pointer), value.type, parts, options);
  return [];
}
