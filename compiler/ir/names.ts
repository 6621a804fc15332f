import { nodeField, textField } from './metadata.ts';
import type { GlobalVariable, IrFunction } from './model.ts';

/** The identifiers of an Itanium-mangled name, outermost first, up to its template or function parameters. */
function mangledIdentifiers(name: string): string[] {
  const prefix = /^_Z(N[KVr]*)?L?/.exec(name);
  if (!prefix) return [];
  const identifiers: string[] = [];
  let rest = name.slice(prefix[0].length);
  for (let length = /^L?(\d+)/.exec(rest); length; length = prefix[1] ? /^L?(\d+)/.exec(rest) : null) {
    const end = length[0].length + Number(length[1]);
    identifiers.push(rest.slice(length[0].length, end));
    rest = rest.slice(end);
  }
  return identifiers;
}

/** A symbol's name without its mangling, as far as that is plain. */
export function plainName(symbol: string): string {
  if (symbol.startsWith('_ZZ')) {
    // A function's static variable: its own name comes last, before an optional discriminator.
    for (const match of symbol.matchAll(/E(\d+)(?=(\w+?)(?:_\d)?$)/g)) {
      const name = symbol.substr(match.index + match[0].length, Number(match[1]));
      if (name === match[2] || symbol.endsWith(match[0] + name)) return name;
    }
  }
  return mangledIdentifiers(symbol).join('::') || symbol;
}

export const functionName = (fn: IrFunction): string => textField(fn.metadata.get('dbg'), 'name') ?? plainName(fn.name);

export const variableName = (variable: GlobalVariable): string =>
  textField(nodeField(variable.metadata.get('dbg'), 'var'), 'name') ?? plainName(variable.name);
