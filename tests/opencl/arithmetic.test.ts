import { describe, expect, it } from 'vitest';
import { decodeFloat, encodeFloat } from '../../compiler/index.ts';
import { buffer, openClProgram, sequence } from './support.ts';

const INTEGERS = Object.entries({ char: 8, short: 16, int: 32, long: 64 }).flatMap(([name, bits]) =>
  [true, false].map((isSigned) => {
    const most = 2n ** BigInt(isSigned ? bits - 1 : bits) - 1n;
    const least = isSigned ? -most - 1n : 0n;
    const wrap = (value) => (isSigned ? BigInt.asIntN : BigInt.asUintN)(bits, value);
    return {
      ...{ name: isSigned ? name : `u${name}`, type: `${isSigned ? 'i' : 'u'}${bits}`, bits: BigInt(bits), wrap },
      clamp: (value) => (value > most ? most : value < least ? least : value),
      binary: (value) => BigInt.asUintN(bits, value).toString(2).padStart(bits, '0'),
      samples: [0n, 1n, -1n, 2n, most, least, most / 2n + 1n, 0x9e3779b97f4a7c15n].map(wrap),
    };
  }),
);

const INTEGER_CALLS = {
  'abs(x)': (_, x) => (x < 0n ? -x : x),
  'abs_diff(x, y)': (_, x, y) => (x < y ? y - x : x - y),
  'add_sat(x, y)': (t, x, y) => t.clamp(x + y),
  'sub_sat(x, y)': (t, x, y) => t.clamp(x - y),
  'hadd(x, y)': (_, x, y) => (x + y) >> 1n,
  'rhadd(x, y)': (_, x, y) => (x + y + 1n) >> 1n,
  'min(x, y)': (_, x, y) => (x - y < 0n ? x : y),
  'mad_hi(x, y, z)': (t, x, y, z) => ((x * y) >> t.bits) + z,
  'mad_sat(x, y, z)': (t, x, y, z) => t.clamp(x * y + z),
  'clz(x)': (t, x) => BigInt(/^0*/.exec(t.binary(x))[0].length),
  'ctz(x)': (t, x) => BigInt(/0*$/.exec(t.binary(x))[0].length),
  'popcount(x)': (t, x) => BigInt(t.binary(x).replaceAll('0', '').length),
  'rotate(x, y)': (t, x, y) =>
    BigInt(
      `0b${t
        .binary(x)
        .repeat(2)
        .substr(Number(y & (t.bits - 1n)), Number(t.bits))}`,
    ),
  'bitselect(x, y, z)': (_, x, y, z) => (x & ~z) | (y & z),
};
const MODES = ['rtn', 'rtz', 'rtp'];
const FLOATS = { half: 'f16', float: 'f32', double: 'f64' };

const storeAll = (calls) => calls.map((call, index) => `out[ID * ${calls.length} + ${index}] = ${call};`).join('\n');
const roundings = (format) => MODES.map((mode) => `convert_${format}_${mode}(in[ID])`);

const EXPRESSIONS = [
  [
    '(float4)(bit_reverse((uchar)6), bitfield_extract_signed(0xe0, 4, 4), bitfield_extract_unsigned(-1L, 0, 64) >> 60, bitfield_insert(0xff, 2, 4, 2))',
    [96, -2, 15, 0xef],
  ],
  [
    '(float4)(dot((char4)(-1), (uchar4)(200)), dot((uchar4)(200), (uchar4)(2)), dot_4x8packed_su_int(0xff, 0xff), dot_acc_sat((char4)(-9), (char4)(9), INT_MIN))',
    [-800, 1600, -255, -(2 ** 31)],
  ],
  [
    '(float4)(amd_bitalign(1u, 0u, 60u), amd_bfe(INT_MIN, 28u, 9u), amd_sad(0x0905u, 0x0008u, 1u), amd_unpack1(0x0400u))',
    [16, -8, 13, 4],
  ],
  [
    '(float4)(length((float2)(3e30f, 4e30f)) / 1e30f, distance((float3)(1), (float3)(2, 3, 3)), dot((float4)(1, 2, 3, 4), (float4)(2)), length((double2)(3e-200, 4e-200)) * 1e200)',
    [5, 3, 20, 5],
  ],
  ['cross((float4)(1, 2, 3, 9), (float4)(4, 5, 6, 9))', [-3, 6, -3, 0]],
  ['(float4)(normalize((float2)(-INFINITY, 7)), normalize((float2)(0)))', [-1, 0, 0, 0]],
  ['smoothstep(0.f, 4.f, (float4)(-1, 1, 2, 9))', [0, 0.15625, 0.5, 1]],
  ['mix(step(1.f, (float4)(0, 1, 2, 0)), sign((float4)(-3, NAN, 5, 8)), 0.25f)', [-0.25, 0.75, 1, 0.25]],
  ['clamp((float4)(-1, NAN, 0.5f, 7), 0.f, 1.f)', [0, 0, 0.5, 1]],
  [
    '(float4)(convert_float2(isless((double2)(1, NAN), (double2)(2))), isless(1.f, 2.f), isnormal(1e-40f))',
    [-1, 0, 1, 0],
  ],
  [
    '(float4)(select((float2)(1), (float2)(2), (int2)(1, -1)), select(1.f, 2.f, 1), any((char2)(1, -1)) + 2 * all((char2)(1, -1)))',
    [1, 2, 2, 1],
  ],
  ['shuffle2((float2)(1, 2), (float2)(3, 4), (uint4)(3, 4, 6, 1))', [4, 1, 3, 2]],
  [
    '(float4)(convert_int_rte(2.5f), convert_int_rtn(-0.5), convert_uchar_sat_rtp(254.1f), convert_short_sat(NAN))',
    [2, -1, 255, 0],
  ],
  [
    '(float4)(mul24(-3, 5), mad24(3u, 5u, 1u), upsample((char)-1, (uchar)2), upsample(1u, 0u))',
    [-15, 16, -254, 2 ** 32],
  ],
  ['(float4)(convert_float2(ldexp((half2)(1, 3), -2)), maxmag(-3.f, 2.f), fdim(1.f, 2.f))', [0.25, 0.75, -3, 0]],
];

const run = openClProgram(
  'arithmetic',
  [
    // Clang 19 does not declare these itself.
    ...[
      'uint amd_bitalign(uint, uint, uint)',
      'int amd_bfe(int, uint, uint)',
      'uint amd_sad(uint, uint, uint)',
      'float amd_unpack1(uint)',
    ].map((declaration) => `__attribute__((overloadable)) ${declaration};`),
    ...INTEGERS.map(
      ({ name }) => `
      kernel void of_${name}(global ${name} *in, global ${name} *out) {
        ${name} x = in[ID % 8], y = in[ID / 8 % 8], z = in[ID / 64];
        ${storeAll(Object.keys(INTEGER_CALLS))}
      }
      kernel void saturate_${name}(global ${name} *in, global ulong *out) {
        ${storeAll(INTEGERS.map((to) => `convert_${to.name}_sat(in[ID])`))}
      }
      kernel void round_${name}(global ${name} *in, global double *out) { ${storeAll(Object.keys(FLOATS).flatMap(roundings))} }`,
    ),
    `kernel void narrow(global double *in, global double *out) { ${storeAll(['half', 'float'].flatMap(roundings))} }`,
    `kernel void expressions(global float4 *out) { ${storeAll(EXPRESSIONS.map(([text]) => text))} }`,
  ].join('\n'),
);

/** The floats on either side of a value, by bisection over the encodings, as rtn, rtz and rtp give them. */
function neighbours(format, value) {
  if (value < 0) {
    const [below, , above] = neighbours(format, -value);
    return [-above, -below, -below];
  }
  let [low, high] = [0n, encodeFloat(format, Infinity)];
  while (high - low > 1n) {
    const middle = (low + high) / 2n;
    if (decodeFloat(format, middle) <= value) low = middle;
    else high = middle;
  }
  const below = decodeFloat(format, low);
  return [below, below, below < value ? decodeFloat(format, high) : below];
}

describe.each(INTEGERS)('$name', (t) => {
  const input = buffer(t.type, t.samples);

  it('has the integer functions of unbounded arithmetic', () => {
    const wanted = sequence(512, (id) => {
      const args = [id % 8, (id >> 3) % 8, id >> 6].map((index) => t.samples[index]);
      return Object.values(INTEGER_CALLS).map((reference) => t.wrap(reference(t, ...args)));
    }).flat();
    const { out, kinds } = run(
      `of_${t.name}`,
      { in: input, out: `${t.type}[${wanted.length}]` },
      { grid: [8], block: [64] },
    );
    expect(out.map(BigInt)).toEqual(wanted);
    expect(kinds).toEqual([]);
  });

  it('saturates to each integer type', () => {
    const wanted = t.samples.flatMap((value) => INTEGERS.map((to) => BigInt.asUintN(64, to.clamp(value))));
    expect(run(`saturate_${t.name}`, { in: input, out: 'u64[64]' }, { block: [8] }).out.map(BigInt)).toEqual(wanted);
  });

  it('rounds to each float type in each direction', () => {
    const wanted = t.samples.flatMap((value) => Object.keys(FLOATS).flatMap((format) => neighbours(format, value)));
    expect(run(`round_${t.name}`, { in: input, out: 'f64[72]' }, { block: [8] }).out).toEqual(wanted);
  });
});

it('narrows doubles in each direction', () => {
  const samples = [0, 1, 0.1, 1e-7, 1e-50, 65505, 1e300, 1 + 2 ** -40].flatMap((value) => [value, -value || 2]);
  const wanted = samples.flatMap((value) => ['half', 'float'].flatMap((format) => neighbours(format, value)));
  expect(run('narrow', { in: buffer('f64', samples), out: 'f64[96]' }, { block: [16] }).out).toEqual(wanted);
});

it('has the common, geometric and relational functions', () => {
  const { out } = run('expressions', { out: `f32[${4 * EXPRESSIONS.length}]` });
  for (const [index, [text, wanted]] of EXPRESSIONS.entries())
    expect(out.slice(4 * index, 4 * index + 4), text).toEqual(wanted.map((value) => expect.closeTo(value, 5)));
});
