import type { DataLayout } from '../ir/data-layout.ts';
import { type Instruction, intConstant, type Value } from '../ir/model.ts';
import {
  elementCount,
  elementOf,
  I32,
  type IrType,
  intType,
  memberCount,
  memberType,
  sameType,
  vectorType,
} from '../ir/types.ts';

/** A scalar or vector at a byte offset. */
export interface Span {
  offset: number;
  bytes: number;
  type: IrType;
}

export type Emit = (opcode: string, type: IrType, operands: Value[], extra?: Partial<Instruction>) => Instruction;

export const isAggregate = (type: IrType): boolean => type.kind === 'struct' || type.kind === 'array';

/** The scalars and vectors inside a type, each with its `extractvalue` path. */
export function spansOf(
  layout: DataLayout,
  type: IrType,
  offset = 0,
  path: number[] = [],
): (Span & { path: number[] })[] {
  if (!isAggregate(type)) return [{ offset, bytes: layout.storeSize(type), type, path }];
  return Array.from({ length: layout.sizeOf(type) && memberCount(type) }, (_, index) =>
    spansOf(layout, memberType(type, index)!, offset + layout.offsetOf(type, index), [...path, index]),
  ).flat();
}

/** Covers the bytes from `start` to `end` exactly: with the members of `type` that fit, and integers between them. */
export function coverRange(layout: DataLayout, type: IrType, start: number, end: number): Span[] {
  const covering: Span[] = [];
  let offset = start;
  const fillTo = (limit: number): void => {
    while (offset < limit) {
      const bytes = [4, 2, 1].find((size) => offset % size === 0 && offset + size <= limit)!;
      covering.push({ offset, bytes, type: intType(8 * bytes) });
      offset += bytes;
    }
  };
  for (const span of spansOf(layout, type)) {
    if (span.offset < start || span.offset + span.bytes > end || span.bytes !== layout.sizeOf(span.type)) continue;
    fillTo(span.offset);
    covering.push(span);
    offset += span.bytes;
  }
  fillTo(end);
  return covering;
}

/** Whether a type's bytes can be regrouped by `bitcast`. */
export function isPlainBytes(type: IrType): boolean {
  const element = elementOf(type);
  return (element.kind === 'int' || element.kind === 'float') && element.bits % 8 === 0;
}

/** Whether the same bytes can be seen as either type without memory. A pointer would forget its allocation. */
export function isInterchangeable(a: IrType, b: IrType): boolean {
  if (a.kind === 'pointer' && b.kind === 'pointer' && a.bits === 64 && b.bits === 64)
    return [a, b].every(({ space }) => space === 'flat' || space === 'global' || space === 'constant');
  return sameType(a, b) || (isPlainBytes(a) && isPlainBytes(b));
}

function reinterpret(emit: Emit, value: Value, type: IrType): Value {
  if (sameType(value.type, type)) return value;
  if (value.kind === 'undef' || value.kind === 'zero') return { kind: value.kind, type };
  if (value.kind === 'instruction' && value.opcode === 'bitcast' && value.flags.length === 0)
    return reinterpret(emit, value.operands[0]!, type);
  return emit(type.kind === 'pointer' ? 'addrspacecast' : 'bitcast', type, [value]);
}

/** Reads `values`, which lie end to end, as the spans `wanted`. Each byte stays as defined or undefined as it was. */
export function regroup(emit: Emit, values: Value[], given: Span[], wanted: Span[]): Value[] {
  if (given.length === 1 && wanted.length === 1) return [reinterpret(emit, values[0]!, wanted[0]!.type)];
  const size = [8, 4, 2, 1].find((bytes) => [...given, ...wanted].every((span) => span.bytes % bytes === 0))!;
  const unit = intType(8 * size);
  const unitsType = ({ bytes }: Span): IrType => (bytes === size ? unit : vectorType(bytes / size, unit));
  const units = given.flatMap((span, at) => {
    const whole = reinterpret(emit, values[at]!, unitsType(span));
    if (span.bytes === size) return [whole];
    return Array.from({ length: span.bytes / size }, (_, index) =>
      emit('extractelement', unit, [whole, intConstant(I32, index)]),
    );
  });
  return wanted.map((span) => {
    const type = unitsType(span);
    const own = units.splice(0, elementCount(type));
    const insert = (vector: Value, element: Value, index: number): Value =>
      emit('insertelement', type, [vector, element, intConstant(I32, index)]);
    return reinterpret(emit, type === unit ? own[0]! : own.reduce(insert, { kind: 'undef', type }), span.type);
  });
}

/** The member of an aggregate at `path`, if that is plain from how the aggregate was built. */
export function knownMember(aggregate: Value, path: number[], type: IrType): Value | undefined {
  let value = aggregate;
  while (value.kind === 'instruction' && value.opcode === 'insertvalue') {
    const indices = value.indices!;
    if (indices.every((index, at) => at >= path.length || index === path[at]))
      return indices.length === path.length ? value.operands[1] : undefined;
    value = value.operands[0]!;
  }
  return value.kind === 'undef' || value.kind === 'zero' ? { kind: value.kind, type } : undefined;
}
