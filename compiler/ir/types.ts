/** What an address space means, whichever number the file's dialect gives it. */
export type AddressSpace =
  'flat' | 'global' | 'region' | 'lds' | 'constant' | 'private' | 'buffer-pointer' | 'buffer-resource' | 'unknown';

export type FloatFormat = 'half' | 'bfloat' | 'float' | 'double' | 'x86_fp80' | 'fp128' | 'ppc_fp128';

export interface IntType {
  kind: 'int';
  bits: number;
}
export interface FloatType {
  kind: 'float';
  format: FloatFormat;
  bits: number;
}
export interface PointerType {
  kind: 'pointer';
  space: AddressSpace;
  spaceNumber: number;
  bits: number;
  /** Only in IR with typed pointers. It never takes part in type equality. */
  pointee?: IrType;
}
export interface SequenceType {
  kind: 'vector' | 'array';
  count: number;
  element: IrType;
}
export interface StructType {
  kind: 'struct';
  name?: string;
  fields: IrType[];
  packed: boolean;
  opaque: boolean;
}
export interface FunctionType {
  kind: 'function';
  result: IrType;
  params: IrType[];
  variadic: boolean;
}
export interface SizelessType {
  kind: 'void' | 'label' | 'metadata' | 'token' | 'target';
}

export type ScalarType = IntType | FloatType | PointerType;
export type IrType = ScalarType | SequenceType | StructType | FunctionType | SizelessType;

export const intType = (bits: number): IntType => ({ kind: 'int', bits });
export const vectorType = (count: number, element: IrType): SequenceType => ({ kind: 'vector', count, element });
export const structType = (fields: IrType[], packed = false): StructType => ({
  kind: 'struct',
  fields,
  packed,
  opaque: false,
});

export const VOID: SizelessType = { kind: 'void' };
export const I1 = intType(1);
export const I8 = intType(8);
export const I16 = intType(16);
export const I32 = intType(32);
export const I64 = intType(64);

export const FLOAT_TYPES: Record<FloatFormat, FloatType> = {
  half: { kind: 'float', format: 'half', bits: 16 },
  bfloat: { kind: 'float', format: 'bfloat', bits: 16 },
  float: { kind: 'float', format: 'float', bits: 32 },
  double: { kind: 'float', format: 'double', bits: 64 },
  x86_fp80: { kind: 'float', format: 'x86_fp80', bits: 80 },
  fp128: { kind: 'float', format: 'fp128', bits: 128 },
  ppc_fp128: { kind: 'float', format: 'ppc_fp128', bits: 128 },
};

export const isScalar = (type: IrType): type is ScalarType =>
  type.kind === 'int' || type.kind === 'float' || type.kind === 'pointer';

/** A vector's element type; any other type is its own. */
export const elementOf = (type: IrType): IrType => (type.kind === 'vector' ? type.element : type);

export const elementCount = (type: IrType): number => (type.kind === 'vector' ? type.count : 1);

/** `element`, as a vector if `shape` is one. */
export const shapedLike = (shape: IrType, element: IrType): IrType =>
  shape.kind === 'vector' ? vectorType(shape.count, element) : element;

export function memberCount(type: IrType): number {
  if (type.kind === 'struct') return type.fields.length;
  return type.kind === 'array' || type.kind === 'vector' ? type.count : 0;
}

export function memberType(type: IrType, index: number): IrType | undefined {
  if (type.kind === 'struct') return type.fields[index];
  return type.kind === 'array' || type.kind === 'vector' ? type.element : undefined;
}

export function containsPointer(type: IrType): boolean {
  if (type.kind === 'struct') return type.fields.some(containsPointer);
  return type.kind === 'array' || type.kind === 'vector' ? containsPointer(type.element) : type.kind === 'pointer';
}

export const sameType = (a: IrType, b: IrType): boolean => a === b || typeName(a) === typeName(b);

/** The type as current LLVM spells it. */
export function typeName(type: IrType): string {
  switch (type.kind) {
    case 'int':
      return `i${type.bits}`;
    case 'float':
      return type.format;
    case 'pointer':
      return type.spaceNumber === 0 ? 'ptr' : `ptr addrspace(${type.spaceNumber})`;
    case 'vector':
      return `<${type.count} x ${typeName(type.element)}>`;
    case 'array':
      return `[${type.count} x ${typeName(type.element)}]`;
    case 'struct': {
      if (type.name !== undefined) return `%${type.name}`;
      const body = `{ ${type.fields.map(typeName).join(', ')} }`;
      return type.packed ? `<${body}>` : body;
    }
    case 'function':
      return `${typeName(type.result)} (${[...type.params.map(typeName), ...(type.variadic ? ['...'] : [])].join(', ')})`;
    default:
      return type.kind;
  }
}
