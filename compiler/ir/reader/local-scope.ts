import type { Block, Instruction, Parameter, Value } from '../model.ts';
import { type IrType, sameType, typeName } from '../types.ts';
import type { Lexer, Position } from './lexer.ts';

/** The `%` names of one function, with LLVM's numbering of unnamed values and blocks. */
export class LocalScope {
  private readonly values = new Map<string, Value>();
  private readonly forwardUses = new Map<Value, { name: string; position: Position }>();
  private readonly blocks = new Map<string, Block>();
  private readonly undefinedBlocks = new Map<string, Position>();
  private nextNumber = 0;

  constructor(private readonly lexer: Lexer) {}

  /** Consumes a `%name`. A value that is defined further down gets a placeholder until `resolve`. */
  use(type: IrType): Value {
    const { position } = this.lexer;
    const name = this.lexer.advance();
    const value = this.values.get(name);
    if (value) return this.checkType(value, name, type, position);
    const placeholder: Value = { kind: 'poison', type };
    this.forwardUses.set(placeholder, { name, position });
    return placeholder;
  }

  define(value: Instruction | Parameter, name: string | undefined, position: Position): void {
    value.name = this.claim(name);
    if (this.values.has(value.name)) this.lexer.fail(`%${value.name} is defined twice`, position);
    this.values.set(value.name, value);
  }

  /** Consumes a `%label`. */
  useBlock(): Block {
    const { position } = this.lexer;
    const name = this.lexer.take('local', 'a label such as %next');
    if (!this.blocks.has(name)) {
      this.blocks.set(name, { name, instructions: [] });
      this.undefinedBlocks.set(name, position);
    }
    return this.blocks.get(name)!;
  }

  defineBlock(label: string | undefined, position: Position): Block {
    const name = this.claim(label);
    if (!this.blocks.has(name)) this.blocks.set(name, { name, instructions: [] });
    else if (!this.undefinedBlocks.delete(name)) this.lexer.fail(`the label ${name} is defined twice`, position);
    return this.blocks.get(name)!;
  }

  resolve(instructions: Instruction[]): void {
    for (const [name, position] of this.undefinedBlocks) this.lexer.fail(`the label %${name} is not defined`, position);
    if (this.forwardUses.size === 0) return;
    for (const instruction of instructions) {
      instruction.operands = instruction.operands.map((operand) => this.resolved(operand));
      instruction.callee &&= this.resolved(instruction.callee);
    }
  }

  private resolved(operand: Value): Value {
    const use = this.forwardUses.get(operand);
    if (!use) return operand;
    const value = this.values.get(use.name) ?? this.lexer.fail(`%${use.name} is not defined`, use.position);
    return this.checkType(value, use.name, operand.type, use.position);
  }

  private checkType(value: Value, name: string, type: IrType, position: Position): Value {
    if (sameType(value.type, type)) return value;
    return this.lexer.fail(`%${name} has the type ${typeName(value.type)}, not ${typeName(type)}`, position);
  }

  private claim(name: string | undefined): string {
    if (name === undefined) return String(this.nextNumber++);
    if (/^\d+$/.test(name)) this.nextNumber = Number(name) + 1;
    return name;
  }
}
