import { constantInt, type Operation, type Value } from '../model.ts';
import {
  elementCount,
  elementOf,
  I1,
  type IrType,
  isScalar,
  memberCount,
  memberType,
  sameType,
  shapedLike,
  typeName,
  vectorType,
} from '../types.ts';

const words = (text: string): Set<string> => new Set(text.split(' '));

export const INT_OPERATORS = words('add sub mul udiv sdiv urem srem shl lshr ashr and or xor');
export const FLOAT_OPERATORS = words('fadd fsub fmul fdiv frem');
export const OPERATION_FLAGS = words(
  'nuw nsw exact disjoint nneg samesign inbounds nusw fast nnan ninf nsz arcp contract afn reassoc',
);
export const PREDICATES: Record<string, Set<string>> = {
  icmp: words('eq ne ugt uge ult ule sgt sge slt sle'),
  fcmp: words('false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true'),
};

type CastRule = [from: IrType['kind'], to: IrType['kind'], widthChange?: number];
export const CASTS = new Map<string, CastRule | undefined>([
  ['trunc', ['int', 'int', -1]],
  ['zext', ['int', 'int', 1]],
  ['sext', ['int', 'int', 1]],
  ['fptrunc', ['float', 'float', -1]],
  ['fpext', ['float', 'float', 1]],
  ['fptoui', ['float', 'int']],
  ['fptosi', ['float', 'int']],
  ['uitofp', ['int', 'float']],
  ['sitofp', ['int', 'float']],
  ['ptrtoint', ['pointer', 'int']],
  ['ptrtoaddr', ['pointer', 'int']],
  ['inttoptr', ['int', 'pointer']],
  ['addrspacecast', ['pointer', 'pointer']],
  ['bitcast', undefined],
]);

/** How many operands each pure operation has; `getelementptr` has one or more. */
export const OPERAND_COUNTS = new Map<string, number>([
  ...[...INT_OPERATORS, ...FLOAT_OPERATORS].map((opcode): [string, number] => [opcode, 2]),
  ...[...CASTS.keys()].map((opcode): [string, number] => [opcode, 1]),
  ...Object.entries({ icmp: 2, fcmp: 2, fneg: 1, freeze: 1, select: 3, getelementptr: 1 }),
  ...Object.entries({ extractelement: 2, insertelement: 3, shufflevector: 3, extractvalue: 1, insertvalue: 2 }),
]);

function castIsValid(opcode: string, from: IrType, to: IrType): boolean {
  const [source, target] = [elementOf(from), elementOf(to)];
  if (!isScalar(source) || !isScalar(target)) return false;
  const rule = CASTS.get(opcode);
  if (rule) {
    const widthFits = rule[2] === undefined || Math.sign(target.bits - source.bits) === rule[2];
    return source.kind === rule[0] && target.kind === rule[1] && widthFits && elementCount(from) === elementCount(to);
  }
  if ((source.kind === 'pointer' || target.kind === 'pointer') && !sameType(source, target)) return false;
  return source.bits * elementCount(from) === target.bits * elementCount(to);
}

/** The index of a struct field, which may be spelled as a splat in a vector `getelementptr`. */
export function fieldIndex(index: Value): number {
  if (index.kind === 'zero') return 0;
  return Number(constantInt(index.kind === 'aggregate' ? index.members[0] : index));
}

function addressType({ operands: [base, ...indices], elementType }: Operation): IrType | undefined {
  const shape = [base!, ...indices].find((operand) => operand.type.kind === 'vector')?.type ?? base!.type;
  const fits = (type: IrType): boolean => type.kind !== 'vector' || type.count === elementCount(shape);
  if (elementOf(base!.type).kind !== 'pointer') return undefined;
  if (!indices.every(({ type }) => elementOf(type).kind === 'int' && fits(type))) return undefined;
  let type = elementType;
  for (const index of indices.slice(1)) type = type && memberType(type, fieldIndex(index));
  return type && shapedLike(shape, elementOf(base!.type));
}

function memberAt(aggregate: IrType, path: number[]): IrType | undefined {
  let type: IrType | undefined = path.length > 0 ? aggregate : undefined;
  for (const index of path) type = type && index < memberCount(type) ? memberType(type, index) : undefined;
  return type;
}

/** The type that a pure operation yields, or undefined if its operands do not suit it. A cast brings its own. */
export function resultType(operation: Operation): IrType | undefined {
  const { opcode } = operation;
  const [a, b, c] = operation.operands.map((operand) => operand.type) as [IrType, IrType, IrType];
  const kind = elementOf(a).kind;
  const when = (valid: boolean, type: IrType): IrType | undefined => (valid ? type : undefined);
  if (INT_OPERATORS.has(opcode)) return when(kind === 'int' && sameType(a, b), a);
  if (FLOAT_OPERATORS.has(opcode)) return when(kind === 'float' && sameType(a, b), a);
  if (CASTS.has(opcode)) return when(castIsValid(opcode, a, operation.type), operation.type);
  switch (opcode) {
    case 'icmp':
      return when((kind === 'int' || kind === 'pointer') && sameType(a, b), shapedLike(a, I1));
    case 'fcmp':
      return when(kind === 'float' && sameType(a, b), shapedLike(a, I1));
    case 'fneg':
      return when(kind === 'float', a);
    case 'select':
      return when(sameType(b, c) && (sameType(a, I1) || sameType(a, shapedLike(b, I1))), b);
    case 'getelementptr':
      return addressType(operation);
    case 'extractelement':
      return when(a.kind === 'vector' && b.kind === 'int', elementOf(a));
    case 'insertelement':
      return when(a.kind === 'vector' && sameType(a.element, b) && c.kind === 'int', a);
    case 'shufflevector': {
      const maskFits = c.kind === 'vector' && c.element.kind === 'int';
      return when(a.kind === 'vector' && sameType(a, b) && maskFits, vectorType(elementCount(c), elementOf(a)));
    }
    case 'extractvalue':
      return memberAt(a, operation.indices ?? []);
    case 'insertvalue': {
      const member = memberAt(a, operation.indices ?? []);
      return member && when(sameType(member, b), a);
    }
    default:
      return a;
  }
}

export function describeMismatch({ opcode, operands, type }: Operation): string {
  const types = operands.map((operand) => typeName(operand.type)).join(', ');
  return CASTS.has(opcode)
    ? `${opcode} cannot turn ${types} into ${typeName(type)}`
    : `${opcode} cannot take these operands (${types})`;
}
