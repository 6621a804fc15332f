import type { IrType } from '../types.ts';
import type { Lexer } from './lexer.ts';
import type { TypeReader } from './type-reader.ts';

export interface AttributeList {
  attributes: Map<string, string>;
  /** The type of `byval` or `byref`. */
  passedType?: IrType;
}

const TAKES_BARE_ARGUMENT = new Set(['align', 'cc', 'section', 'partition', 'gc', 'code_model']);
const KERNEL_CONVENTIONS: Record<string, string> = { 71: 'ptx_kernel', 76: 'spir_kernel', 91: 'amdgpu_kernel' };

/** Reads attributes by their shape, not from a list of names: every LLVM release adds some. */
export class AttributeReader {
  private readonly groups = new Map<string, Map<string, string>>();
  private readonly groupUses: { group: string; into: Map<string, string> }[] = [];

  constructor(
    private readonly lexer: Lexer,
    private readonly types: TypeReader,
  ) {}

  /** Reads up to a type, or to a keyword for which `ends` holds. */
  read(ends: (word: string) => boolean = () => false, list: AttributeList = { attributes: new Map() }): AttributeList {
    const { lexer } = this;
    for (;;) {
      if (lexer.at('hash') && !lexer.text.startsWith('dbg_')) {
        this.groupUses.push({ group: lexer.advance(), into: list.attributes });
      } else if (lexer.at('string')) {
        list.attributes.set(lexer.takeString(), lexer.accept('=') ? lexer.takeString() : '');
      } else if (lexer.at('word') && !this.types.isTypeWord(lexer.text) && !ends(lexer.text)) {
        this.readKeyword(list);
      } else return list;
    }
  }

  /** Trailing attributes have no terminator but the line's end. */
  readToLineEnd(list?: AttributeList): AttributeList {
    return this.read(() => this.lexer.startsLine, list);
  }

  /** `attributes #0 = { ... }`, after the keyword. */
  readGroup(): void {
    const group = this.lexer.take('hash', 'an attribute group such as #0');
    this.lexer.expect('=');
    this.lexer.expect('{');
    this.groups.set(group, this.read().attributes);
    this.lexer.expect('}');
  }

  /** A missing group is no error, as in LLVM: excerpts from dumps often leave them out. */
  finish(): void {
    for (const { group, into } of this.groupUses) {
      for (const [name, value] of this.groups.get(group) ?? []) into.set(name, value);
    }
  }

  private readKeyword(list: AttributeList): void {
    const { lexer } = this;
    const name = lexer.advance();
    let argument = '';
    if ((name === 'byval' || name === 'byref') && lexer.accept('(')) {
      list.passedType = this.types.readSized();
      lexer.expect(')');
    } else if (lexer.is('(')) argument = lexer.skipParentheses();
    else if (lexer.accept('=') || TAKES_BARE_ARGUMENT.has(name)) argument = lexer.advance();
    list.attributes.set((name === 'cc' && KERNEL_CONVENTIONS[argument]) || name, argument);
  }
}
