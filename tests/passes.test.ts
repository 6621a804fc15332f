import { describe, expect, test } from 'vitest';
import {
  buildLaunch,
  compileToIr,
  Elements,
  functionName,
  instructionsOf,
  kernelsOf,
  moduleOfCompiledIr,
  placesOf,
  readModule,
} from '../compiler/index.ts';
import { simulate } from '../simulator/index.ts';

/** Every kernel takes `in` and `out`. `registers` says that nothing of it may stay in private memory. */
const KERNELS = {
  loops: {
    registers: true,
    body: `int sum = 0, last = -1;
      for (int i = 0; i < t; i++) { if (i % 3 == 0) continue; if (i > 9) break; int old = last; last = sum; sum += old + i; }
      switch (t % 4) { case 0: sum++; case 1: sum *= 2; break; case 2: return; default: sum = -sum; }
      out[t] = sum + last;`,
  },
  irreducible: {
    registers: true,
    body: 'int n = t, a = 1; if (t & 1) goto second; first: a += n; second: a *= 3; if (--n > 0) goto first; out[t] = a;',
  },
  structs: {
    registers: true,
    body: `Mixed m = make(t), copy = m; if (t & 1) copy = make(t + 7); copy.inner.y += 2;
      Mixed zero = {}; int4 v = ((int4 *)in)[t / 4]; v.z = copy.tag;
      out[t] = copy.tag + copy.wide + copy.inner.y + m.inner.y + zero.wide + v.x + v.z + dim3(t, 2).y;`,
  },
  punning: {
    registers: true,
    body: `union { double d; int words[2]; char bytes[8]; short2 pair; } u; u.d = t + 0.1; u.bytes[1] ^= t;
      if (t & 2) u.words[1] += u.pair.y; float f; __builtin_memcpy(&f, &u.words[1], 4);
      out[t] = u.words[0] + (int)(f * 1000) + __float_as_int(u.d);`,
  },
  vectors: {
    registers: true,
    body: `typedef int three __attribute__((ext_vector_type(3))); three v = {t, 2, 3}, w = v; w.zy = v.xy;
      ((int *)&w)[1] += 5; out[t] = w[t % 3] + (v + w).z;`,
  },
  references: {
    registers: true,
    body: `int a = t, b = 2; auto bump = [&](int by) { a += by; swap_both(a, b); }; bump(1); if (t > 3) bump(t);
      Span s{in, 2}, other = s; auto [data, size] = other; out[t] = a * 100 + b + data[size];`,
  },
  destructors: {
    registers: true,
    body: 'int n = 0; for (int i = 0; i < 5; i++) { Guard g{n}; if (i == t) break; if (i & 1) continue; n += 10; } out[t] = n;',
  },
  escaping: {
    body: 'int a = 1, b = 2, table[4] = {5, 6, 7, 8}; *(t & 1 ? &a : &b) += 10; table[t & 3]++; out[t] = a * 100 + b + table[2];',
  },
  chosen: {
    registers: true,
    body: 'int a = t, b = 5; out[t] = larger(a, b) + 100 * larger(t * 2, 9);',
  },
  changed: {
    body: 'int a = t, b = 5; const int &big = larger(a, b); a = b = 77; out[t] = big + larger(t * 9, larger(b, 9));',
  },
  stale: { finds: 'uninitialized-read', body: 'for (int n = 4; n > 2; n--) out[t] = last_of(n);' },
  recursion: { body: 'int calls = 0; out[t] = fibonacci(t % 7, calls) + 100 * calls + is_even(t);' },
  overrun: { finds: 'out-of-bounds', body: 'int pair[2] = {1, 2}; int *p = pair; p[2] = t; out[t] = p[0];' },
  unwritten: {
    registers: true,
    finds: 'uninitialized-read',
    body: 'int x; if (t > 2) x = 1; if (x) out[0 * t + t] = 0;',
  },
  wideLoad: { registers: true, finds: 'misaligned-access', body: 'int4 v = *(int4 *)(in + 1); out[t] = v.w;' },
  wideStore: { registers: true, finds: 'misaligned-access', body: 'if (t == 0) *(int2 *)(out + 1) = int2(1, 2);' },
  unwrittenVector: {
    registers: true,
    finds: 'uninitialized-read',
    body: 'int2 sum; if (t < 8) ((int2 *)out)[t] = sum;',
  },
  padding: { registers: true, body: 'Mixed m; m.tag = t; Mixed copy = m; if (t < 2) ((Mixed *)out)[t] = copy;' },
  shared: {
    registers: true,
    finds: 'wave-race',
    body: '__shared__ int cell[17]; cell[t] = t; cell[16] = 0; int unused = cell[t]; out[t] = cell[t + 1];',
  },
};

const SOURCE = `
struct Mixed { char tag; long wide; float2 inner; };
struct Span { const int *data; int size; };
struct Guard { int &n; __device__ ~Guard() { n = n * 2 + 1; } };
__device__ Mixed make(int t) { if (t > 12) return {1, 2, {3, 4}}; return {char(t), t * 3L, {0.5f, float(t)}}; }
template <class T> __device__ void swap_both(T &a, T &b) { T kept = a; a = b; b = kept; }
__device__ int fibonacci(int n, int &calls) { calls++; return n < 2 ? n : fibonacci(n - 1, calls) + fibonacci(n - 2, calls); }
__device__ const int &larger(const int &a, const int &b) { if (a < b) return b; return a; }
__device__ int last_of(int n) { int table[4]; for (int i = 0; i < n; i++) table[i] = i; return table[3]; }
__device__ bool is_odd(int n);
__device__ bool is_even(int n) { return n == 0 || is_odd(n - 1); }
__device__ bool is_odd(int n) { return n != 0 && is_even(n - 1); }
__device__ int *pick(int *other, bool own) { int local = 1; return own ? &local : other; }
__global__ void dangling(int *in, int *out) { out[threadIdx.x] = *pick(in, threadIdx.x == 3); }
__global__ void notDangling(int *in, int *out) { out[threadIdx.x] = *pick(in + 5, threadIdx.x == 99); }
__global__ void arrayAsVector(int *in, int *out) {
  char odd[1] = {}; int pair[2]; *(int2 *)pair = ((int2 *)in)[3]; out[threadIdx.x] = pair[threadIdx.x & 1] + odd[in[0]]; }
__global__ void fresh(int *in, int *out) { for (int i = 0; i < 2; i++) { int x; if (i == 0) x = 1; out[threadIdx.x] = x; } }
${Object.entries(KERNELS)
  .map(([name, { body }]) => `__global__ void ${name}(int *in, int *out) { int t = threadIdx.x; ${body} }`)
  .join('\n')}`;

/** Seeded programs of assignments, branches, loops and calls over scalars, a struct and a union. */
function randomKernel(name, seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const pick = (choices) => choices[below(choices.length)];
  const place = () => pick(['a', 'b', 'c', 'p.x', 'p.y', 'q.x', 'q.y', 'u.word', 'u.halves[1]', 'u.bytes[2]']);
  const value = () => `(unsigned(${place()}) ${pick(['+', '^', '*', '-'])} ${pick([place(), `${below(9)}u`])})`;
  const statement = (depth) =>
    pick([
      () => `${place()} = ${value()};`,
      () => pick(['p = q;', 'swap_both(p, q);', 'swap_both(a, p.y);', `q = turn(p, ${value()});`]),
      ...(depth > 0
        ? [
            () => `if (${value()} & 4) { ${block(depth - 1)} } else { ${block(depth - 1)} }`,
            () =>
              `for (int i = 0; i < 3; i++) { ${block(depth - 1)} if (${value()} & 2) ${pick(['break', 'continue'])}; b++; }`,
          ]
        : []),
    ])();
  const block = (depth) => Array.from({ length: 1 + below(3) }, () => statement(depth)).join(' ');
  return `__global__ void ${name}(int *in, int *out) {
    unsigned a = threadIdx.x, b = 1, c = in[a]; uint2 p = {a, 5}, q = {7, c};
    union { unsigned word; unsigned short halves[2]; unsigned char bytes[4]; } u = {a * 0x1020304};
    ${block(3)} ${block(3)}
    out[threadIdx.x] = a + 3 * b + 5 * c + 7 * p.x + 11 * p.y + 13 * q.x + 17 * q.y + u.word; }`;
}
const RANDOM = Array.from({ length: 6 }, (_, index) => `random${index}`);
const TURN = '__device__ uint2 turn(uint2 v, unsigned by) { if (by & 1) return {v.y, v.x}; v.x += by; return v; }';

const text = [SOURCE, TURN, ...RANDOM.map((name, index) => randomKernel(name, 1234567 * (index + 1)))].join('\n');
const ir = { path: 'passes.hip.ll', text: compileToIr({ path: 'passes.hip', text }, 'hip').text };
const [plain, prepared, inspectable] = [
  readModule(ir),
  moduleOfCompiledIr(ir),
  moduleOfCompiledIr(ir, { inspectable: true }),
];
const kernelIn = (module, name) => kernelsOf(module).find((kernel) => functionName(kernel) === name);

function outcome(module, kernel) {
  const args = [
    { name: 'in', value: 'i32[16]:iota' },
    { name: 'out', value: 'i32[16]' },
  ];
  const { buffers, findings } = simulate(buildLaunch(module, { kernel, block: [16], args }), {});
  const kinds = findings.filter(({ severity }) => severity !== 'note').map(({ kind }) => kind);
  return { out: new Elements(buffers.find(({ name }) => name === 'out')).toArray(), kinds: [...new Set(kinds)] };
}

describe('promotion and inlining change no result and no finding', () => {
  test.each([...Object.keys(KERNELS), ...RANDOM])('%s', (name) => {
    const { registers = RANDOM.includes(name), finds } = KERNELS[name] ?? {};
    const expected = outcome(plain, name);
    if (finds) expect(expected.kinds).toContain(finds);
    else expect(expected.kinds).toEqual([]);
    const comparable = ({ out, kinds }) =>
      name === 'padding' ? { tags: [out[0] & 255, out[6] & 255], kinds } : { out, kinds };
    for (const module of [prepared, inspectable])
      expect(comparable(outcome(module, name))).toEqual(comparable(expected));
    const allocas = instructionsOf(kernelIn(prepared, name)).filter(({ opcode }) => opcode === 'alloca');
    expect(allocas.length === 0).toBe(registers);
  });
});

test('a variable is undefined again each time its declaration is reached', () => {
  expect(outcome(prepared, 'fresh').kinds).toEqual(['uninitialized-read']);
});

test('a returned pointer to a local variable is found where it is used, and only then', () => {
  expect(outcome(prepared, 'dangling').kinds).toEqual(['undefined-behavior']);
  expect(outcome(prepared, 'notDangling')).toEqual({ out: Array(16).fill(5), kinds: [] });
});

test('a local array is aligned for the vector of its size', () => {
  expect(outcome(prepared, 'arrayAsVector')).toEqual({ out: Array(8).fill([6, 7]).flat(), kinds: [] });
});

test('an unused read of shared memory stays', () => {
  expect(instructionsOf(kernelIn(prepared, 'shared')).filter(({ opcode }) => opcode === 'load')).toHaveLength(2);
});

test('every variable keeps a debug record, and inlined code keeps its call stack', () => {
  const kernel = kernelIn(inspectable, 'references');
  const records = instructionsOf(kernel).filter(({ debug }) => debug);
  const names = records.map(({ debug }) => debug.variable.fields.get('name'));
  expect(names).toEqual(expect.arrayContaining(['t', 'a', 'b', 'bump', 'by', 'kept', 's', 'other']));
  const stack = placesOf(inspectable, kernel, records[names.indexOf('kept')]).map((place) => place.function);
  expect(stack).toEqual(['swap_both<int>', 'operator()', 'references']);
});
