import { floatOperator, fma, formatOf, pickNumber } from '../../lower/floats.ts';
import { type Builtin, type Builtins, pure, withPrefix } from '../builtin.ts';

const native = (name: string): Builtin => pure(({ b }, type, x, y) => floatOperator(b, formatOf(type), name, x!, y));

export const LLVM_FLOATS: Builtins = withPrefix('llvm.', {
  fabs: native('abs'),
  sqrt: native('sqrt'),
  floor: native('floor'),
  ceil: native('ceil'),
  trunc: native('trunc'),
  rint: native('nearest'),
  nearbyint: native('nearest'),
  roundeven: native('nearest'),
  minimum: native('min'),
  maximum: native('max'),
  minnum: pure(({ b }, type, x, y) => pickNumber(b, formatOf(type), 'min', x!, y!)),
  maxnum: pure(({ b }, type, x, y) => pickNumber(b, formatOf(type), 'max', x!, y!)),
  fma: pure((l, type, x, y, z) => fma(l, formatOf(type), x!, y!, z!)),
  // IR allows either, and an exact fma costs several times as much.
  fmuladd: pure(({ b }, type, x, y, z) =>
    floatOperator(b, formatOf(type), 'add', floatOperator(b, formatOf(type), 'mul', x!, y), z),
  ),
});
