import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findSystemClang, languageOf } from '../compiler/index.ts';
import { describeWith, gpudbg, gpudbgJson, scratch, scratchFile } from './support.ts';

const system = findSystemClang();
const ONE = ['--block', '1', '--arg', 'out=i32[1]'];
const outOf = (args, options) => gpudbgJson(['run', ...args], options).buffers.out.values;
const kindsOf = ({ findings }) => findings.filter(({ severity }) => severity !== 'note').map(({ kind }) => kind);

function refusal(args, options) {
  const { status, stderr } = gpudbg(args, options);
  expect(status, stderr).toBe(2);
  return stderr;
}

describe('the embedded clang', () => {
  const env = { GPUDBG_CLANG: 'embedded' };

  test('finds headers beside, above, through -I and through a macro, and is named in the report', () => {
    scratchFile('é dir/common.h', '#define ABOVE 1');
    scratchFile('é dir/src/beside.h', '#include "../common.h"\n#define BESIDE 20');
    scratchFile('é dir/lib/named.h', '__device__ int named() { return 300; }');
    scratchFile(
      'é dir/src/k.cu',
      `\ufeff// gpudbg: -I ../lib -DEXTRA=4000\r\n#include "beside.h"\r\n#define NAME <named.h>\r\n#include NAME
      __global__ void k(int *out) { *out = ABOVE + BESIDE + named() + EXTRA + 10000 * sizeof(size_t) * (SIZE_MAX == size_t(-1)); }`,
    );
    const report = gpudbgJson(['run', 'é dir/src/k.cu', ...ONE], { env });
    expect(report.buffers.out.values).toEqual([84321]);
    expect(report.notices.join()).toMatch(/embedded clang \d+/);
    expect(report.wave).toBe(32);
  }, 120_000);

  test('explains the cast of a block that crashes it', () => {
    const stderr = refusal(['run', 'opencl-blocks.cl', '-DCAST_SPACE'], { env });
    expect(stderr).toMatch(/opencl-blocks\.cl:20:14: error: a block cannot be cast to the local address space/);
  }, 120_000);
});

describe('choosing a compiler and a language', () => {
  test('a GPUDBG_CLANG that is no clang is a missing tool', () => {
    const file = scratchFile('k.cl', 'kernel void k() {}');
    for (const GPUDBG_CLANG of ['no-such-clang', process.execPath]) {
      const { status, stderr } = gpudbg(['run', file], { env: { GPUDBG_CLANG } });
      expect([status, stderr]).toEqual([3, expect.stringContaining(`GPUDBG_CLANG=${GPUDBG_CLANG} will not do`)]);
    }
  });

  test('a port to HIP that kept the extension .cu is HIP', () => {
    const hip = '#include <hip/hip_runtime.h>\n';
    const texts = [hip, `${hip}#include <cuda_runtime.h>`, `// ${hip}`];
    expect(texts.map((text) => languageOf('k.cu', text))).toEqual(['hip', 'cuda', 'cuda']);
  });

  test('bad flags and extensions are refused before any compiler runs', () => {
    expect(refusal(['run', scratchFile('k.txt', '')])).toMatch(/--lang/);
    expect(refusal(['run', scratchFile('k.cl', ''), '--std', 'c++17'])).toMatch(/CL3\.0/);
    expect(refusal(['run', scratchFile('raw.cl', '// gpudbg: -Xclang -load')])).toMatch(/raw\.cl:1:\d+: .*-Xclang/);
  });
});

describeWith('clang 19 or later', !!system, 'source through a system clang', () => {
  test('a whole program compiles as it is, and its launch instantiates the kernel', () => {
    const file = scratchFile(
      'whole.cu',
      `#include <vector>
      template <class T> __global__ void k(T *out) { *out = std::max(3, 4); }
      int main() { std::vector<int> v(1); int *d; cudaMalloc(&d, 4); k<<<1, 1>>>(d); printf("done"); }`,
    );
    expect(outOf([file, ...ONE])).toEqual([4]);
  });

  test('the cache serves a second run, and sees edited and newly hiding headers', () => {
    const options = { env: { GPUDBG_CACHE: join(scratch, 'cache') } };
    const file = scratchFile('cached/k.cl', '#include "v.h"\nkernel void k(global int *out) { *out = V; }');
    const run = () => outOf([file, '-I', 'far', ...ONE], options);
    scratchFile('far/v.h', '#define V 1');
    expect(run()).toEqual([1]);
    const entries = readdirSync(options.env.GPUDBG_CACHE);
    // Without a temporary folder clang cannot be run, so only the cache can answer.
    expect(outOf([file, '-I', 'far', ...ONE], { env: { ...options.env, TMPDIR: '/no/such' } })).toEqual([1]);
    for (const entry of entries) scratchFile(`cache/${entry}`, '{"damaged');
    expect(run()).toEqual([1]);
    scratchFile('far/v.h', '#define V 2');
    expect(run()).toEqual([2]);
    scratchFile('cached/v.h', '#define V 3');
    expect(run()).toEqual([3]);
  });

  test("errors are clang's, at the user's line; the command line's macros win", () => {
    scratchFile('bad.cl', '// gpudbg: -DV=nope\nkernel void k(global int *out) {\n  *out = V;\n}');
    expect(refusal(['run', 'bad.cl'])).toMatch(/^bad\.cl:3:10: error: use of undeclared identifier 'nope'/);
    expect(outOf(['bad.cl', '-DV=5', ...ONE])).toEqual([5]);
  });

  test('a crash is a short message', () => {
    const { status, stderr } = gpudbg(['run', scratchFile('crash.cl', '#pragma clang __debug parser_crash\n')]);
    expect(status).toBe(3);
    expect(stderr).toMatch(/^gpudbg: error: clang [\d.]+ crashed while compiling .*\n$/);
  });

  test('bitcode, C++ for OpenCL and --lang', () => {
    const text = 'template <int N> int n() { return N; }\nkernel void k(global int *out) { *out = n<6>(); }';
    expect(outOf([scratchFile('k.clcpp', text), ...ONE])).toEqual([6]);
    expect(outOf([scratchFile('k.inc', text), '--lang', 'clcpp', '-O2', ...ONE])).toEqual([6]);
    expect(gpudbg(['compile', 'k.clcpp', '-o', 'k.ll']).status).toBe(0);
    spawnSync(system.path, ['-cc1', '-triple', 'amdgcn-amd-amdhsa', '-emit-llvm-bc', 'k.ll', '-o', 'k.bc'], {
      cwd: scratch,
    });
    expect(outOf(['k.bc', ...ONE])).toEqual([6]);
    expect(refusal(['run', scratchFile('cut.bc', readFileSync(join(scratch, 'k.bc')).subarray(0, 200))])).toMatch(
      /cut\.bc/,
    );
    expect(refusal(['compile', 'k.clcpp', '-o', './k.clcpp'])).toMatch(/would replace the input/);
  });

  describe('--shared-init', () => {
    const write = (name, declaration, body) =>
      scratchFile(
        name,
        `struct Cell { int n = 7; __device__ ~Cell() { n = 9; } };\n${declaration}\n__global__ void k(int *out) {\n${body}\n}`,
      );

    test.each(['-O0', '-O2'])('nvcc-legacy constructs arrays and static objects at every entry, with %s', (level) => {
      const file = write(
        'legacy.cu',
        '__device__ Cell *enter() { static __shared__ Cell cells[2], other; cells[1].n++; return cells; }',
        '__shared__ Cell own; own.n += 100; *out = own.n * 10 + enter()[1].n;',
      );
      const report = gpudbgJson(['run', file, level, '--shared-init', 'nvcc-legacy', ...ONE]);
      expect(report.findings.filter(({ kind }) => kind === 'shared-initializer').length).toBeGreaterThanOrEqual(2);
      if (level === '-O0') expect([report.buffers.out.values, report.lds.bytes]).toEqual([[1079], 16]);
      else expect(Math.floor(report.buffers.out.values[0] / 10)).toBe(107);
    });

    test("nvcc runs neither constructor nor destructor, but keeps the user's own calls", () => {
      const file = write(
        'own.cu',
        '__shared__ Cell outer;',
        '__shared__ Cell c; new (&c) Cell; int was = c.n; c.~Cell(); outer.n = 1; *out = was * 100 + c.n * 10 + outer.n;',
      );
      const report = gpudbgJson(['run', file, '--shared-init', 'nvcc', ...ONE]);
      expect([report.buffers.out.values, report.lds.bytes]).toEqual([[791], 8]);
      const unwritten = write('unwritten.cu', '', '__shared__ Cell c; *out = c.n;');
      expect(kindsOf(gpudbgJson(['run', unwritten, '--shared-init', 'nvcc', ...ONE]))).toContain('uninitialized-read');
      expect(refusal(['run', unwritten])).toMatch(/unwritten\.cu:4:17: [\s\S]*placement new/);
    });

    test('a lambda may capture the object by reference, and never gets a copy', () => {
      const body = (capture) =>
        `__shared__ Cell c[2];\nauto get = [${capture}] { return c[1].n; };\nc[1].n = 3; *out = get();`;
      const flags = ['--shared-init', 'nvcc', ...ONE];
      expect(outOf([write('reference.cu', '', body('&')), ...flags])).toEqual([3]);
      expect(refusal(['run', write('copy.cu', '', body('=')), ...flags])).toMatch(/copy\.cu:5.*object c by value/);
    });

    test('an initial value is refused in every mode, and a sized extern array only by clang', () => {
      const initial = write('initial.cu', '', '__shared__ int x = 0; *out = x;');
      for (const mode of ['clang', 'nvcc', 'nvcc-legacy'])
        expect(refusal(['run', initial, '--shared-init', mode])).toMatch(/:4:16: [\s\S]*initial value/);
      const sized = write(
        'sized.cu',
        'extern __shared__ int one;',
        'extern __shared__ int a[3]; *out = one = a[2] = 4;',
      );
      expect(gpudbgJson(['run', sized, '--shared-init', 'nvcc', ...ONE]).lds.bytes).toBe(16);
      expect(refusal(['run', sized])).toMatch(/20044/);
    });
  });

  test('an address space on the result of a block is refused, also behind a typedef; a pointer into one is fine', () => {
    const kernel = '\nkernel void k(global int *out) { *out = 1; }';
    const typedef = scratchFile('typedef.cl', `typedef local int cell;\ncell (^b)(void) = ^{ return 1; };${kernel}`);
    expect(refusal(['run', typedef])).toMatch(/typedef\.cl:2:8: .*address space.*'local'/);
    const pointer = 'kernel void k(global int *out) { global int *(^b)(void) = ^{ return out; }; *b() = 8; }';
    expect(outOf([scratchFile('pointer.cl', pointer), ...ONE])).toEqual([8]);
  });

  test('inspect says which variables the host can reach', () => {
    const file = scratchFile(
      'symbols.cu',
      `__device__ int plain; __constant__ float table[2]; __managed__ int both = 3; __shared__ int tile[4];
      extern __device__ int elsewhere; inline __device__ int merged; template <class T> __device__ T each;
      texture<unsigned char, 2, cudaReadModeNormalizedFloat> photo; surface<void, 1> canvas;
      __global__ void k(int *out, const float2 scale) { static int own; *out = both++ + own;
        if (scale.x < 0) *out = tile[0] + elsewhere + merged + each<int>; }`,
    );
    const { symbols, kernels } = gpudbgJson(['inspect', file]);
    expect(
      Object.fromEntries(symbols.map(({ name, space, hostVisible }) => [name, `${space} ${hostVisible}`])),
    ).toEqual({
      ...{ plain: 'global true', table: 'constant true', both: 'managed true', tile: 'lds false', own: 'global false' },
      ...{ elsewhere: 'global false', merged: 'global false', each: 'global true' },
      ...{ photo: 'texture true', canvas: 'surface true' },
    });
    expect(symbols.find(({ name }) => name === 'photo')).toMatchObject({ dimensions: 2, normalized: true });
    expect(kernels[0].params.map(({ name, type, offset }) => [name, type, offset])).toEqual([
      ['out', 'int *', 0],
      ['scale', 'const float2', 8],
    ]);
    expect(kernels[0].lds.variables).toEqual([{ name: 'tile', offset: 0, bytes: 16, kind: 'static' }]);
    const { buffers } = gpudbgJson(['run', file, '--symbol', 'both=40', '--repeat', '2', ...ONE]);
    expect([buffers.out.values, buffers.both.values]).toEqual([[41], [42]]);
  });

  test('inspect says where each block literal lives', () => {
    const { blocks } = gpudbgJson(['inspect', 'opencl-blocks.cl']);
    expect(blocks.map(({ space, captures, line }) => [space, captures, line])).toEqual([
      ['global', [], 13],
      ['private', ['id'], 18],
    ]);
  });
});

test('scenarios lists each with a summary and an existing twin, and explains one', () => {
  const { scenarios } = gpudbgJson(['scenarios']);
  const names = scenarios.map(({ name }) => name);
  expect(scenarios.filter(({ summary, twin }) => !summary.endsWith('.') || (twin && !names.includes(twin)))).toEqual(
    [],
  );
  expect(gpudbg(['scenarios', 'shared-init-race']).stdout).toMatch(/D20039[\s\S]*__shared__ Counter[\s\S]*data-race/);
  expect(refusal(['scenarios', 'init-race'])).toMatch(/did you mean shared-init-race\.cu/);
});
