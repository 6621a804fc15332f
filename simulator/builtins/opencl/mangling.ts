import type { Sign } from '../../lower/integers.ts';

/** IR's integers have no sign, so it is read from the first parameter's type in an Itanium-mangled name. */
export function signOf(symbol: string): Sign {
  const skipName = (text: string, prefix: RegExpExecArray): string => text.slice(prefix[0].length + Number(prefix[1]));
  let rest = skipName(symbol, /^_Z(\d+)/.exec(symbol)!);
  for (;;) {
    rest = rest.replace(/^([PKVrR]|Dv\d+_)+/, '');
    // Address spaces and `_Atomic` are vendor qualifiers.
    const qualifier = /^U(\d+)/.exec(rest);
    if (!qualifier) return /^[htjmy]/.test(rest) ? 'u' : 's';
    rest = skipName(rest, qualifier);
  }
}
