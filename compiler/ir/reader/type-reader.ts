import type { DataLayout } from '../data-layout.ts';
import { FLOAT_TYPES, type IrType, intType, isScalar, type StructType, structType, typeName, VOID } from '../types.ts';
import type { Lexer, Position } from './lexer.ts';

const MAX_INT_BITS = 2 ** 23;
const MAX_VECTOR_ELEMENTS = 65536;
const MAX_CONTAINMENT_DEPTH = 256;

export class TypeReader {
  private readonly keywords = new Map<string, IrType>([
    ...Object.entries(FLOAT_TYPES),
    ['void', VOID],
    ['label', { kind: 'label' }],
    ['metadata', { kind: 'metadata' }],
    ['token', { kind: 'token' }],
  ]);
  private readonly named = new Map<string, IrType>();
  private readonly undefinedNames = new Map<string, Position>();
  private readonly definitions = new Map<IrType, Position>();
  private readonly opaquePointers = new Map<number, IrType>();

  constructor(
    private readonly lexer: Lexer,
    private readonly layout: DataLayout,
  ) {}

  /** Whether a keyword begins a type, as opposed to being an attribute. */
  isTypeWord(word: string): boolean {
    return this.keywords.has(word) || word === 'ptr' || word === 'target' || /^i\d+$/.test(word);
  }

  read(): IrType {
    const { lexer } = this;
    let type = this.readBase();
    for (let suffixes = 0; suffixes < MAX_CONTAINMENT_DEPTH; suffixes++) {
      if (lexer.is('*') || lexer.is('addrspace')) {
        type = this.layout.pointer(this.readAddressSpace(), type);
        lexer.expect('*');
      } else if (lexer.accept('(')) {
        const params = lexer.nested(() => lexer.list(')', () => (lexer.accept('...') ? undefined : this.read())));
        const variadic = params.includes(undefined);
        type = { kind: 'function', result: type, params: params.filter((param) => param !== undefined), variadic };
      } else break;
    }
    return type;
  }

  /** An optional `addrspace(N)`. */
  readAddressSpace(): number {
    if (!this.lexer.accept('addrspace')) return 0;
    this.lexer.expect('(');
    const space = this.lexer.takeCount();
    this.lexer.expect(')');
    return space;
  }

  /** A type that memory or a register can hold. */
  readSized(): IrType {
    const start = this.lexer.position;
    const type = this.read();
    if (!isScalar(type) && !['vector', 'array', 'struct', 'target'].includes(type.kind)) {
      this.lexer.fail(`a value cannot have the type ${typeName(type)} here`, start);
    }
    return type;
  }

  /** `%name = type ...` */
  readDefinition(): void {
    const { lexer } = this;
    const start = lexer.position;
    const name = lexer.advance();
    lexer.expect('=');
    lexer.expect('type');
    if (this.named.has(name) && !this.undefinedNames.has(name)) lexer.fail(`the type %${name} is defined twice`, start);
    const body: IrType = lexer.accept('opaque') ? { ...structType([]), opaque: true } : this.read();
    const isOwnBody = body.kind === 'struct' && body.name === undefined;
    const earlier = this.named.get(name);
    if (earlier && !isOwnBody) lexer.fail(`the type %${name} is used before its definition`, start);
    const type = isOwnBody ? Object.assign(earlier ?? body, body, { name }) : body;
    this.named.set(name, type);
    this.definitions.set(type, start);
    this.undefinedNames.delete(name);
  }

  finish(): void {
    for (const [name, position] of this.undefinedNames) this.lexer.fail(`the type %${name} is not defined`, position);
    const depths = new Map<IrType, number>();
    for (const [type, position] of this.definitions) this.measureDepth(type, 0, depths, position);
  }

  private measureDepth(type: IrType, above: number, depths: Map<IrType, number>, position: Position): number {
    let depth = depths.get(type);
    if (above + (depth ?? 0) > MAX_CONTAINMENT_DEPTH) {
      this.lexer.fail('this type contains itself, or is nested too deeply', position);
    }
    if (depth !== undefined) return depth;
    const members = type.kind === 'struct' ? type.fields : type.kind === 'array' ? [type.element] : [];
    depth = members.reduce(
      (most, member) => Math.max(most, 1 + this.measureDepth(member, above + 1, depths, position)),
      0,
    );
    depths.set(type, depth);
    return depth;
  }

  private readBase(): IrType {
    const { lexer } = this;
    if (lexer.at('word')) return this.readKeyword();
    if (lexer.at('local')) return this.readNamed();
    return lexer.nested(() => {
      if (lexer.accept('{')) return this.readFields(false);
      if (lexer.accept('[')) return this.readSequence('array', ']');
      if (!lexer.accept('<')) lexer.failExpecting('a type');
      if (!lexer.accept('{')) return this.readSequence('vector', '>');
      const packed = this.readFields(true);
      lexer.expect('>');
      return packed;
    });
  }

  private readKeyword(): IrType {
    const { lexer } = this;
    if (lexer.accept('ptr')) {
      const space = this.readAddressSpace();
      if (!this.opaquePointers.has(space)) this.opaquePointers.set(space, this.layout.pointer(space));
      return this.opaquePointers.get(space)!;
    }
    if (lexer.accept('target')) {
      lexer.skipParentheses();
      return { kind: 'target' };
    }
    if (!this.keywords.has(lexer.text)) {
      const bits = Number(/^i(\d+)$/.exec(lexer.text)?.[1]);
      if (!(bits >= 1 && bits <= MAX_INT_BITS)) lexer.failExpecting('a type');
      this.keywords.set(lexer.text, intType(bits));
    }
    return this.keywords.get(lexer.advance())!;
  }

  private readNamed(): IrType {
    const name = this.lexer.text;
    if (!this.named.has(name)) {
      this.named.set(name, { ...structType([]), name, opaque: true });
      this.undefinedNames.set(name, this.lexer.position);
    }
    return this.named.get(this.lexer.advance())!;
  }

  private readFields(packed: boolean): StructType {
    return structType(
      this.lexer.list('}', () => this.readSized()),
      packed,
    );
  }

  private readSequence(kind: 'array' | 'vector', close: string): IrType {
    const { lexer } = this;
    const start = lexer.position;
    if (lexer.is('vscale')) lexer.fail('scalable vectors do not exist on AMD GPUs');
    const count = lexer.takeCount();
    lexer.expect('x');
    const element = this.readSized();
    lexer.expect(close);
    if (kind === 'vector' && (!isScalar(element) || count < 1 || count > MAX_VECTOR_ELEMENTS)) {
      lexer.fail(`a vector holds 1 to ${MAX_VECTOR_ELEMENTS} integers, floats or pointers`, start);
    }
    return { kind, count, element };
  }
}
