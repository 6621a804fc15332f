import { pathOfFile } from '../ir/locations.ts';
import { asNode, chainOf, nodeField, numberField, textField } from '../ir/metadata.ts';
import { forEachGlobalIn, type IrFunction, instructionsOf, type Module } from '../ir/model.ts';

export interface BlockLiteral {
  /** The function that holds its body. */
  function: string;
  /** Global if it captures nothing. Either way it is called through a generic pointer. */
  space: 'global' | 'private';
  captures: string[];
  file?: string;
  line?: number;
}

/** The literal is the body's first parameter, and its members are the captures, after some of the compiler's own. */
function capturesOf(body: IrFunction): string[] {
  const variables = instructionsOf(body).map(({ debug }) => debug?.variable);
  const literal = variables.find((variable) => textField(variable, 'name') === '.block_descriptor');
  const members = nodeField(chainOf(nodeField(literal, 'type'), 'baseType').at(-1), 'elements')?.items ?? [];
  return members.flatMap((member) => textField(asNode(member), 'name') ?? []).filter((name) => !name.startsWith('__'));
}

/** Each OpenCL block literal in the module, in source order, with where it lives. */
export function blockLiteralsOf(module: Module): BlockLiteral[] {
  const inGlobalMemory = new Set<string>();
  for (const { name, initializer } of module.variables.values()) {
    if (initializer && name.startsWith('__block_literal_global'))
      forEachGlobalIn(initializer, (body) => void inGlobalMemory.add(body));
  }
  return [...module.functions.values()]
    .filter(({ name }) => /_block_invoke(_\d+|\.\d+)?$/.test(name))
    .map((body): BlockLiteral => {
      const info = body.metadata.get('dbg');
      const file = nodeField(info, 'file');
      return {
        function: body.name,
        space: inGlobalMemory.has(body.name) ? 'global' : 'private',
        captures: capturesOf(body),
        file: file && pathOfFile(file).file,
        line: numberField(info, 'line'),
      };
    })
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
