// Random kernels of accesses, atomics, fences and barriers, as IR in which each operation has a line of its own.
import { Random } from '../../compiler/index.ts';

export const BYTES = 256;
const SCOPES = ['syncscope("workgroup")', 'syncscope("agent")', 'syncscope("agent")', ''];

class Generator {
  lines = [];
  /** For each IR line inside a two-sided branch: which branch, and which side. */
  sides = new Map();
  names = 0;

  constructor(seed, shape) {
    this.random = Random.fromText(`races ${seed}`);
    this.shape = shape;
  }

  pick = (choices) => choices[this.random.below(choices.length)];

  value(text) {
    this.lines.push(`  %v${this.names} = ${text}`);
    return `%v${this.names++}`;
  }

  pointer(space, offset, base = space === 1 ? '%data' : '@tile') {
    return `ptr addrspace(${space}) ${this.value(`getelementptr i8, ptr addrspace(${space}) ${base}, i32 ${offset}`)}`;
  }

  access(space = this.pick([1, 1, 3]), isStore = this.random.below(2) === 0, isFixed = this.random.below(3) === 0) {
    const size = this.pick([1, 2, 4, 4, 4, 8]);
    const id = this.pick(['%item', '%item', '%global']);
    const index = isFixed
      ? this.random.below(2)
      : this.value(`${this.pick(['add', 'xor', 'lshr'])} i32 ${id}, ${this.pick([0, 0, 1, 3])}`);
    const offset = this.value(`and i32 ${this.value(`mul i32 ${index}, ${size}`)}, ${BYTES - 1}`);
    const pointer = this.pointer(space, offset);
    const type = `i${8 * size}`;
    if (!isStore) {
      // A load that is never used races harmlessly.
      const loaded = this.value(`load ${type}, ${pointer}, align ${size}`);
      return this.lines.push(`  store ${type} ${loaded}, ptr addrspace(5) %sink, align 8`);
    }
    const source = this.pick(['%global', '%item', '1', '1']);
    const stored = size === 4 ? source : this.value(`${size > 4 ? 'zext' : 'trunc'} i32 ${source} to ${type}`);
    this.lines.push(`  store ${type} ${stored}, ${pointer}, align ${size}`);
  }

  atomic(kind = this.pick(['load', 'store', 'add', 'swap']), flag = this.random.below(2)) {
    const place = this.pick(['flag', 'flag', 'flag', 'flag', 'flag', 'data', 'tile']);
    const pointer = place === 'flag' ? this.pointer(1, 4 * flag, '%flags') : this.pointer(place === 'data' ? 1 : 3, 0);
    const how = (...orderings) => `${this.pick(SCOPES)} ${this.pick(['monotonic', ...orderings])}`;
    if (kind === 'store') this.lines.push(`  store atomic i32 1, ${pointer} ${how('release')}, align 4`);
    else if (kind === 'load') this.value(`load atomic i32, ${pointer} ${how('acquire')}, align 4`);
    else if (kind === 'add') this.value(`atomicrmw add ${pointer}, i32 1 ${how('acq_rel', 'release', 'acquire')}`);
    else
      this.value(
        `cmpxchg ${pointer}, i32 ${this.random.below(2)}, i32 1 ${how('acq_rel')} ${this.pick(['monotonic', 'acquire'])}`,
      );
  }

  fence(ordering = this.pick(['acquire', 'release', 'seq_cst'])) {
    this.lines.push(
      `  fence ${this.pick(SCOPES)} ${ordering}${this.pick(['', '', '', '', ', !mmra !0', ', !mmra !1'])}`,
    );
  }

  maybe(emit) {
    if (this.random.below(4) > 0) emit();
  }

  body() {
    const flag = this.random.below(5) === 0 ? 1 : 0;
    const publish = () => {
      this.maybe(() => this.fence('release'));
      this.atomic(this.pick(['store', 'add', 'add', 'swap']), flag);
    };
    const receive = () => {
      this.atomic(this.pick(['load', 'add', 'swap']), flag);
      this.maybe(() => this.fence('acquire'));
    };
    const touch = () => this.access(undefined, undefined, true);
    const access = () => this.access();
    const waveBarrier = () => this.lines.push('  call void @llvm.amdgcn.wave.barrier()');
    const plain = [[access], [access], [access, access], [access, waveBarrier], [waveBarrier]];
    const synchronising = [
      [touch, publish],
      [receive, touch],
      [receive, touch, publish],
      [receive, publish],
      [() => this.fence()],
      [() => this.atomic()],
    ];
    for (const step of this.pick(this.shape.hasAtomics ? [...synchronising, ...synchronising, ...plain] : plain))
      step();
  }

  statement() {
    const roll = this.random.below(10);
    if (roll < 2) return this.lines.push(`  call void @_Z7barrierj(i32 ${this.pick([1, 2, 3, 3])})`);
    if (roll < (this.shape.hasAtomics ? 3 : 5)) return this.body();
    const someone = this.pick([0, 1, 32, 33]) + this.shape.block * this.random.below(this.shape.grid);
    const condition = this.value(
      this.pick([
        `icmp eq i32 %global, ${someone}`,
        `icmp eq i32 %global, ${someone}`,
        `icmp eq i32 %item, ${this.pick([0, 33])}`,
        `icmp ult i32 %global, ${this.pick([2, 32])}`,
      ]),
    );
    const branch = this.names++;
    this.lines.push(`  br i1 ${condition}, label %then${branch}, label %else${branch}`);
    for (const side of ['then', 'else']) {
      const first = this.lines.push(`${side}${branch}:`);
      if (side === 'then' || this.random.below(6) === 0) this.body();
      for (let line = first; line <= this.lines.length; line++) this.sides.set(line, { branch, side });
      this.lines.push(`  br label %join${branch}`);
    }
    this.lines.push(`join${branch}:`);
  }
}

export function randomProgram(seed) {
  const shape = { grid: 1 + (seed % 3), block: seed % 7 === 0 ? 8 : 36, hasAtomics: seed % 5 > 1 };
  const generator = new Generator(seed, shape);
  generator.lines.push(
    'target triple = "amdgcn-amd-amdhsa"',
    `@tile = internal addrspace(3) global [${BYTES} x i8] undef, align 16`,
    'define amdgpu_kernel void @k(ptr addrspace(1) %data, ptr addrspace(1) %flags) {',
    '  %sink = alloca i64, align 8, addrspace(5)',
    '  %item = call i32 @llvm.amdgcn.workitem.id.x()',
    '  %group = call i32 @llvm.amdgcn.workgroup.id.x()',
    `  %first = mul i32 %group, ${shape.block}`,
    '  %global = add i32 %first, %item',
  );
  for (let left = 2 + generator.random.below(7); left > 0; left--) generator.statement();
  generator.lines.push(
    '  ret void',
    '}',
    ...['workitem', 'workgroup'].map((name) => `declare i32 @llvm.amdgcn.${name}.id.x()`),
    'declare void @llvm.amdgcn.wave.barrier()',
    'declare void @_Z7barrierj(i32)',
    '!0 = !{!"amdgpu-synchronize-as", !"local"}',
    '!1 = !{!"amdgpu-synchronize-as", !"global"}',
  );
  return { ...shape, text: generator.lines.join('\n'), sides: generator.sides };
}
