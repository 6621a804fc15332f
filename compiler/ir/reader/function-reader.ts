import { type Block, type IrFunction, instructionsOf, NO_METADATA, type Parameter } from '../model.ts';
import { type Readers, readInstruction, TERMINATORS } from './instruction-reader.ts';
import { LocalScope } from './local-scope.ts';

const DATA_CLAUSES = ['prefix', 'prologue', 'personality'];

function readParameter({ lexer, types, attributes: reader }: Readers, scope: LocalScope, index: number): Parameter {
  const type = types.read();
  const { attributes, passedType } = reader.read();
  const pointee = attributes.has('byval') && type.kind === 'pointer' ? type.pointee : undefined;
  const parameter: Parameter = {
    kind: 'parameter',
    type,
    name: '',
    index,
    attributes,
    passedType: passedType ?? pointee,
  };
  const { position } = lexer;
  scope.define(parameter, lexer.at('local') ? lexer.advance() : undefined, position);
  return parameter;
}

function readBlock(readers: Readers, scope: LocalScope): Block {
  const { lexer } = readers;
  const { position } = lexer;
  const block = scope.defineBlock(lexer.at('label') ? lexer.advance() : undefined, position);
  for (;;) {
    if (lexer.at('label') || lexer.is('}')) lexer.fail(`the block %${block.name} does not end with a branch or return`);
    const instruction = readInstruction(readers, scope);
    if (!instruction) continue;
    block.instructions.push(instruction);
    if (TERMINATORS.has(instruction.opcode)) return block;
  }
}

function readBody(readers: Readers, fn: IrFunction, scope: LocalScope): void {
  const { lexer, values } = readers;
  lexer.expect('{');
  values.scope = scope;
  do {
    if (lexer.is('uselistorder')) lexer.skipLine();
    else fn.blocks.push(readBlock(readers, scope));
  } while (!lexer.accept('}'));
  values.scope = undefined;
  scope.resolve(instructionsOf(fn));
}

/** A `define` or `declare`. */
export function readFunction(readers: Readers): IrFunction {
  const { lexer, types, attributes, metadata, values } = readers;
  const { line } = lexer;
  const isDefinition = lexer.advance() === 'define';
  let attachments = NO_METADATA;
  while (lexer.at('meta')) attachments = metadata.readAttachment(attachments);
  const list = attributes.read();
  const result = types.read();
  const name = lexer.take('global', "the function's name");
  const scope = new LocalScope(lexer);
  const params: Parameter[] = [];
  let variadic = false;
  lexer.expect('(');
  lexer.list(')', () => {
    if (lexer.accept('...')) variadic = true;
    else params.push(readParameter(readers, scope, params.length));
  });
  const endsAttributes = (word: string): boolean => DATA_CLAUSES.includes(word) || (!isDefinition && lexer.startsLine);
  attributes.read(endsAttributes, list);
  while (DATA_CLAUSES.some((clause) => lexer.accept(clause))) values.readTyped();
  while (isDefinition && lexer.at('meta')) attachments = metadata.readAttachment(attachments);
  const fn: IrFunction = {
    name,
    signature: { kind: 'function', result, params: params.map((param) => param.type), variadic },
    params,
    blocks: [],
    attributes: list.attributes,
    metadata: attachments,
    line,
  };
  if (isDefinition) readBody(readers, fn, scope);
  return fn;
}
