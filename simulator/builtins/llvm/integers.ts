import { extend, type Sign } from '../../lower/integers.ts';
import { fromInteger, toInteger, wrap } from '../../lower/pieces.ts';
import { type Builtin, type Builtins, pure, withPrefix } from '../builtin.ts';

const pick = (name: 'min' | 'max', sign: Sign): Builtin =>
  pure(({ b }, { bits }, ...args) => {
    const [x, y] = args.map((arg) => extend(b, sign, toInteger(b, arg), bits));
    return fromInteger(b, wrap(b, b.op(`${name}_${sign}`, x!, y!), bits), args[0]!.type);
  });

export const LLVM_INTEGERS: Builtins = withPrefix('llvm.', {
  smin: pick('min', 's'),
  smax: pick('max', 's'),
  umin: pick('min', 'u'),
  umax: pick('max', 'u'),
  ctpop: pure(({ b }, _, x) => fromInteger(b, b.op('popcnt', toInteger(b, x!)), x!.type)),
});
