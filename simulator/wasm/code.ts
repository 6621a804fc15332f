export type WasmType = 'i32' | 'i64' | 'f32' | 'f64' | 'v128';

/** A branch target. Its depth is worked out when the function is encoded. */
export class Scope {
  body: Code = [];
  constructor(readonly opcode: number) {}
}

export class Target {
  constructor(readonly scope: Scope) {}
}

/** A function that generated code can call: imported from JavaScript, or generated when it is first needed. */
export class Callable {
  /** Set once the function exists. */
  instance?: (...args: never[]) => unknown;

  constructor(
    readonly name: string,
    readonly params: WasmType[],
    readonly result: WasmType | undefined,
    readonly generate?: (locals: Locals, ...params: Local[]) => Code,
  ) {}
}

/** The type of an indirect call: so many `i32` parameters, and an `i32` result. */
export class Signature {
  constructor(readonly params: number) {}
}

/** Bytes, nested as the expressions that they spell. */
export type Code = number | Scope | Target | Callable | Signature | readonly Code[];

export function unsigned(value: number): Code {
  return value < 0x80 ? value : [(value & 0x7f) | 0x80, unsigned(Math.floor(value / 0x80))];
}

export function signed(value: number): Code {
  return value >= -64 && value < 64 ? value & 0x7f : [(value & 0x7f) | 0x80, signed(value >> 7)];
}

export function signedBig(value: bigint): Code {
  return value >= -64n && value < 64n ? Number(value & 0x7fn) : [Number(value & 0x7fn) | 0x80, signedBig(value >> 7n)];
}

export class Local {
  readonly get: Code;

  constructor(
    readonly index: number,
    readonly type: WasmType,
  ) {
    this.get = [0x20, unsigned(index)];
  }

  set(value: Code): Code {
    return [value, 0x21, unsigned(this.index)];
  }

  tee(value: Code): Code {
    return [value, 0x22, unsigned(this.index)];
  }
}

/** A function's locals. They are reused, because the baseline compiler zeroes every one on each call. */
export class Locals {
  readonly types: WasmType[] = [];
  private readonly free: Record<WasmType, Local[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };

  take(type: WasmType): Local {
    return this.free[type].pop() ?? new Local(this.types.push(type) - 1, type);
  }

  release(local: Local): void {
    this.free[local.type].push(local);
  }
}

function scoped(opcode: number, body: (target: Target) => Code): Scope {
  const scope = new Scope(opcode);
  scope.body = body(new Target(scope));
  return scope;
}

export const block = (body: (end: Target) => Code): Code => scoped(0x02, body);
export const loop = (body: (again: Target) => Code): Code => scoped(0x03, body);
export const when = (condition: Code, then: Code, otherwise?: Code): Code => [
  condition,
  scoped(0x04, () => (otherwise === undefined ? then : [then, 0x05, otherwise])),
];
export const branch = (target: Target): Code => [0x0c, target];
export const branchIf = (condition: Code, target: Target): Code => [condition, 0x0d, target];
/** The last target is the default. */
export const branchTable = (index: Code, targets: Target[]): Code => [
  index,
  0x0e,
  unsigned(targets.length - 1),
  targets,
];
export const leave = (value: Code = []): Code => [value, 0x0f];
export const call = (callee: Callable, ...args: Code[]): Code => [args, 0x10, callee];
/** Calls the function at a place in the linker's table. */
export const callIndirect = (place: Code, ...args: Code[]): Code => [args, place, 0x11, new Signature(args.length), 0];
export const select = (condition: Code, ifTrue: Code, ifFalse: Code): Code => [ifTrue, ifFalse, condition, 0x1b];
export const fillMemory = (start: Code, byte: Code, length: Code): Code => [start, byte, length, 0xfc, 11, 0];
