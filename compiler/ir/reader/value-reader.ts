import type { Operation, Value } from '../model.ts';
import { type IrType, memberCount, memberType, sameType, typeName, VOID } from '../types.ts';
import { type Lexer, type Position, unescapeBytes } from './lexer.ts';
import { floatLiteral, intLiteral } from './literals.ts';
import type { LocalScope } from './local-scope.ts';
import { CASTS, describeMismatch, OPERAND_COUNTS, OPERATION_FLAGS, PREDICATES, resultType } from './operations.ts';
import type { TypeReader } from './type-reader.ts';

const PLAIN_CONSTANTS = new Map<string, 'zero' | 'undef' | 'poison'>([
  ['null', 'zero'],
  ['none', 'zero'],
  ['zeroinitializer', 'zero'],
  ['undef', 'undef'],
  ['poison', 'poison'],
]);
const VALUE_WORDS = new Set('true false c splat asm blockaddress ptrauth dso_local_equivalent no_cfi'.split(' '));
const NO_FLAGS: readonly string[] = [];

export const isValueWord = (word: string): boolean =>
  PLAIN_CONSTANTS.has(word) || VALUE_WORDS.has(word) || OPERAND_COUNTS.has(word);

export class ValueReader {
  /** Set while a function's body is read. */
  scope?: LocalScope;
  /** Where each global is first mentioned. */
  readonly globalUses = new Map<string, Position>();

  constructor(
    private readonly lexer: Lexer,
    private readonly types: TypeReader,
  ) {}

  readTyped(): Value {
    return this.read(this.types.read());
  }

  read(type: IrType): Value {
    const { lexer } = this;
    if (lexer.at('local') && this.scope) return this.scope.use(type);
    if (lexer.at('number')) return this.readNumber(type);
    if (lexer.at('global')) {
      if (type.kind !== 'pointer') lexer.fail(`@${lexer.text} is a pointer, not ${typeName(type)}`);
      if (!this.globalUses.has(lexer.text)) this.globalUses.set(lexer.text, lexer.position);
      return { kind: 'global', type, name: lexer.advance() };
    }
    const start = lexer.position;
    const { scope } = this;
    this.scope = undefined;
    const value = lexer.nested(() => (lexer.at('word') ? this.readKeyword(type) : this.readAggregate(type)));
    this.scope = scope;
    if (!sameType(value.type, type)) lexer.fail(`expected ${typeName(type)}, found ${typeName(value.type)}`, start);
    return value;
  }

  readFlags(): readonly string[] {
    const { lexer } = this;
    let flags = NO_FLAGS;
    while (lexer.at('word') && OPERATION_FLAGS.has(lexer.text)) flags = [...flags, lexer.advance()];
    return flags;
  }

  /**
   * A pure operation after its opcode: an instruction, or a constant expression, which has parentheses and repeats
   * the second operand's type. It may consume the comma before an instruction's metadata.
   */
  readOperation(opcode: string, start: Position, isConstant: boolean): Operation {
    const { lexer } = this;
    const operation: Operation = { opcode, type: VOID, operands: [], flags: this.readFlags() };
    const { operands } = operation;
    if (PREDICATES[opcode]) {
      if (!PREDICATES[opcode].has(lexer.text)) lexer.failExpecting(`a predicate of ${opcode}`);
      operation.predicate = lexer.advance();
    }
    if (lexer.accept('inrange')) lexer.skipParentheses();
    if (isConstant) lexer.expect('(');
    if (opcode === 'getelementptr') {
      operation.elementType = this.types.readSized();
      lexer.expect(',');
    }
    const count = OPERAND_COUNTS.get(opcode)!;
    const sharesType = !isConstant && count === 2 && opcode !== 'extractelement' && opcode !== 'insertvalue';
    operands.push(this.readTyped());
    while (operands.length < count) {
      lexer.expect(',');
      operands.push(sharesType ? this.read(operands[0]!.type) : this.readTyped());
    }
    if (CASTS.has(opcode)) {
      lexer.expect('to');
      operation.type = this.types.read();
    } else if (opcode === 'getelementptr') {
      while (lexer.accept(',') && !lexer.at('meta')) {
        lexer.accept('inrange');
        operands.push(this.readTyped());
      }
    } else if (opcode === 'extractvalue' || opcode === 'insertvalue') {
      operation.indices = [];
      while (lexer.accept(',') && !lexer.at('meta')) operation.indices.push(lexer.takeCount());
    }
    if (isConstant) lexer.expect(')');
    operation.type = resultType(operation) ?? lexer.fail(describeMismatch(operation), start);
    return operation;
  }

  private readNumber(type: IrType): Value {
    const { lexer } = this;
    const bits =
      type.kind === 'int'
        ? intLiteral(type, lexer.text)
        : type.kind === 'float'
          ? floatLiteral(type, lexer.text)
          : undefined;
    if (bits === undefined) return lexer.failExpecting(`a value of type ${typeName(type)}`);
    lexer.advance();
    return { kind: 'bits', type, bits };
  }

  private readKeyword(type: IrType): Value {
    const { lexer } = this;
    const start = lexer.position;
    if (!isValueWord(lexer.text)) lexer.failExpecting(`a value of type ${typeName(type)}`);
    const word = lexer.advance();
    const plain = PLAIN_CONSTANTS.get(word);
    if (plain) return { kind: plain, type };
    switch (word) {
      case 'true':
      case 'false':
        return { kind: 'bits', type: { kind: 'int', bits: 1 }, bits: word === 'true' ? 1n : 0n };
      case 'c': {
        const bytes = unescapeBytes(lexer.take('string', 'a string'));
        return {
          kind: 'string',
          type: { kind: 'array', count: bytes.length, element: { kind: 'int', bits: 8 } },
          bytes,
        };
      }
      case 'splat': {
        lexer.expect('(');
        const member = this.readTyped();
        lexer.expect(')');
        if (type.kind !== 'vector') return lexer.fail('splat needs a vector type', start);
        return { kind: 'aggregate', type: { ...type, element: member.type }, members: Array(type.count).fill(member) };
      }
      case 'asm': {
        while (lexer.at('word')) lexer.advance();
        const text = lexer.takeString();
        lexer.expect(',');
        return { kind: 'asm', type, text, constraints: lexer.takeString() };
      }
      case 'dso_local_equivalent':
      case 'no_cfi':
        return this.read(type);
      case 'blockaddress':
      case 'ptrauth':
        lexer.skipParentheses();
        return { kind: 'unsupported', type, what: word };
      default:
        return { kind: 'expression', ...this.readOperation(word, start, true) };
    }
  }

  private readAggregate(type: IrType): Value {
    const { lexer } = this;
    const start = lexer.position;
    const isPacked = type.kind === 'struct' && type.packed;
    const [open, close] =
      type.kind === 'struct' ? '{}' : type.kind === 'array' ? '[]' : type.kind === 'vector' ? '<>' : '';
    if (isPacked) lexer.expect('<');
    if (!open || !lexer.accept(open)) lexer.failExpecting(`a value of type ${typeName(type)}`);
    const members = lexer.list(close!, () => this.readTyped());
    if (isPacked) lexer.expect('>');
    const fits =
      members.length === memberCount(type) && members.every((m, i) => sameType(m.type, memberType(type, i)!));
    if (!fits) lexer.fail(`these members do not make a ${typeName(type)}`, start);
    return { kind: 'aggregate', type, members };
  }
}
