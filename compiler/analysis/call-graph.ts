import { forEachGlobalIn, type GlobalVariable, globalNameOf, type IrFunction, type Module } from '../ir/model.ts';

export interface Reach {
  /** The root first. Functions whose address is taken count as called. */
  functions: Set<IrFunction>;
  variables: Set<GlobalVariable>;
}

/** Everything that running `root` may call or touch. */
export function reachOf(module: Module, root: IrFunction): Reach {
  const reach: Reach = { functions: new Set(), variables: new Set() };
  const names = new Set([root.name]);
  const mention = (name: string): void => void names.add(name);
  let callsIndirectly = false;
  for (const name of names) {
    const [fn, variable] = [module.functions.get(name), module.variables.get(name)];
    const constant = variable?.initializer ?? module.aliases.get(name);
    if (variable) reach.variables.add(variable);
    if (constant) forEachGlobalIn(constant, mention);
    if (!fn?.blocks.length) continue;
    reach.functions.add(fn);
    for (const { instructions } of fn.blocks) {
      for (const { operands, callee, opcode } of instructions) {
        if (opcode !== 'debug') for (const operand of operands) forEachGlobalIn(operand, mention);
        if (!callee) continue;
        forEachGlobalIn(callee, mention);
        if (callsIndirectly || callee.kind === 'asm' || globalNameOf(module, callee) !== undefined) continue;
        // The pointer may have been stored by an earlier kernel, so any function whose address is taken can be meant.
        callsIndirectly = true;
        for (const target of addressTakenFunctions(module)) mention(target);
      }
    }
  }
  return reach;
}

function addressTakenFunctions(module: Module): string[] {
  const names = new Set<string>();
  const mention = (name: string): void => void names.add(name);
  for (const { name, initializer } of module.variables.values()) {
    if (initializer && !name.startsWith('llvm.')) forEachGlobalIn(initializer, mention);
  }
  for (const { blocks } of module.functions.values()) {
    for (const { instructions } of blocks) {
      for (const { operands } of instructions) for (const operand of operands) forEachGlobalIn(operand, mention);
    }
  }
  return [...names].filter((name) => module.functions.has(name));
}
