import { Callable, type Code, Locals, Scope, Signature, unsigned, type WasmType } from './code.ts';

const TYPE_CODES: Record<WasmType, number> = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
/** Lengths and function indices are written at this fixed width, so that they can be filled in afterwards. */
const PADDED_BYTES = 4;

class Encoder {
  bytes = new Uint8Array(1 << 14);
  length = 0;
  readonly calls: { at: number; callee: Callable }[] = [];
  /** They come first among the module's types. */
  readonly signatures: Signature[] = [];
  private readonly scopes: Scope[] = [];

  write(code: Code): void {
    if (typeof code === 'number') {
      if (this.length === this.bytes.length) this.reserve(1);
      this.bytes[this.length++] = code;
    } else if (Array.isArray(code)) {
      for (let index = 0; index < code.length; index++) {
        // Most elements are bytes, and this runs before the JIT has warmed up, so it saves them the call.
        const element: Code = code[index];
        if (typeof element === 'number' && this.length < this.bytes.length) this.bytes[this.length++] = element;
        else this.write(element);
      }
    } else if (code instanceof Scope) {
      this.scopes.push(code);
      this.write([code.opcode, 0x40, code.body, 0x0b]);
      this.scopes.pop();
    } else if (code instanceof Callable) {
      this.calls.push({ at: this.skip(), callee: code });
    } else if (code instanceof Signature) {
      this.write(unsigned(this.signatures.push(code) - 1));
    } else if ('scope' in code) {
      this.write(unsigned(this.scopes.length - 1 - this.scopes.lastIndexOf(code.scope)));
    }
  }

  append(other: Encoder): void {
    this.reserve(other.length);
    this.bytes.set(other.bytes.subarray(0, other.length), this.length);
    this.length += other.length;
  }

  /** Writes what `body` writes, preceded by its length. */
  sized(body: () => void): void {
    const at = this.skip();
    body();
    this.patch(at, this.length - at - PADDED_BYTES);
  }

  section(id: number, entries: Code[]): void {
    this.write(id);
    this.sized(() => this.write([unsigned(entries.length), entries]));
  }

  patch(at: number, value: number): void {
    for (let index = 0; index < PADDED_BYTES; index++) {
      this.bytes[at + index] = ((value >>> (7 * index)) & 0x7f) | (index < PADDED_BYTES - 1 ? 0x80 : 0);
    }
  }

  private skip(): number {
    this.reserve(PADDED_BYTES);
    this.length += PADDED_BYTES;
    return this.length - PADDED_BYTES;
  }

  private reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = new Uint8Array(2 * (this.length + count));
    larger.set(this.bytes);
    this.bytes = larger;
  }
}

const text = (value: string): Code => [unsigned(value.length), [...Buffer.from(value, 'latin1')]];
const types = (list: WasmType[]): Code => [unsigned(list.length), list.map((type) => TYPE_CODES[type])];

function encodeBody(code: Encoder, fn: Callable): void {
  const locals = new Locals();
  const body = fn.generate!(locals, ...fn.params.map((type) => locals.take(type)));
  const declared = locals.types.slice(fn.params.length);
  code.sized(() => code.write([unsigned(declared.length), declared.map((type) => [1, TYPE_CODES[type]]), body, 0x0b]));
}

/** Compiles functions against one memory. What an earlier module compiled is imported, not generated again. */
export class Linker {
  private readonly shared = new Map<string, Callable>();

  /** Place 0 stays empty, to stand for none. */
  private readonly table = new WebAssembly.Table({ element: 'anyfunc', initial: 1 });

  constructor(private readonly memory: WebAssembly.Memory) {}

  has(helper: string): boolean {
    return this.shared.has(helper);
  }

  /** Lets generated code call a compiled function indirectly, and returns its place in the table. */
  publish({ instance }: Callable): number {
    return this.table.grow(1, instance);
  }

  /** A function that all generated code shares. Its name must say everything that its body depends on. */
  helper(name: string, params: WasmType[], result: WasmType | undefined, generate: Callable['generate']): Callable {
    if (!this.shared.has(name)) this.shared.set(name, new Callable(name, params, result, generate));
    return this.shared.get(name)!;
  }

  compile(root: Callable): void {
    const code = new Encoder();
    const defined = new Set([root]);
    const imported = new Set<Callable>();
    for (const fn of defined) {
      const firstCall = code.calls.length;
      encodeBody(code, fn);
      for (const { callee } of code.calls.slice(firstCall)) (callee.instance ? imported : defined).add(callee);
    }
    const all = [...imported, ...defined];
    for (const { at, callee } of code.calls) code.patch(at, all.indexOf(callee));
    const indices = all.map((_, index) => index);
    const [importIndices, ownIndices] = [indices.slice(0, imported.size), indices.slice(imported.size)];

    const { signatures } = code;
    const typeOf = (index: number): Code => unsigned(signatures.length + index);
    const module = new Encoder();
    module.write(HEADER);
    module.section(1, [
      ...signatures.map(({ params }) => [0x60, types(Array(params).fill('i32')), types(['i32'])]),
      ...all.map(({ params, result }) => [0x60, types(params), types(result ? [result] : [])]),
    ]);
    module.section(2, [
      [text('e'), text('memory'), 2, 0, 0],
      ...(signatures.length > 0 ? [[text('e'), text('table'), 1, 0x70, 0, 0]] : []),
      ...importIndices.map((index) => [text('e'), text(String(index)), 0, typeOf(index)]),
    ]);
    module.section(3, ownIndices.map(typeOf));
    module.section(
      7,
      ownIndices.map((index) => [text(String(index)), 0, unsigned(index)]),
    );
    module.write(10);
    module.sized(() => {
      module.write(unsigned(defined.size));
      module.append(code);
    });
    // Function names, for profilers.
    module.write(0);
    module.sized(() => {
      module.write(text('name'));
      module.section(
        1,
        all.map(({ name }, index) => [unsigned(index), text(name)]),
      );
    });

    const imports = { memory: this.memory, table: this.table, ...all.slice(0, imported.size).map((fn) => fn.instance) };
    const compiled = new WebAssembly.Module(module.bytes.subarray(0, module.length));
    const { exports } = new WebAssembly.Instance(compiled, { e: imports as unknown as WebAssembly.ModuleImports });
    for (const index of ownIndices) all[index]!.instance = exports[index] as Callable['instance'];
  }
}
