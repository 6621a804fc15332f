import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDirectives } from '../cli/directives.ts';
import { InputError, packagePath, readSourceText } from '../compiler/index.ts';
import { launchOfIr, simulateIr } from './support.ts';

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const SAMPLES = [
  ['scenarios', 'as1.ll'],
  ['tests', 'fixtures', 'clang', 'clang22-O3.ll'],
  ['tests', 'fixtures', 'clang', 'clang14-O3.ll'],
].map((path) =>
  readSourceText(packagePath(...path))
    .text.replace(/^attributes.*$/gm, '')
    .match(/[\w%@!#.$-]+|\s+|./g),
);
const ODD_TOKENS =
  '0 -1 4294967296 99999999999999999999 i1 i7 i128 ptr void half fp128 undef null zeroinitializer label metadata " { } [ ] < > ( ) , * constructor __proto__ \0 é'.split(
    ' ',
  );

/** Checks that each input either works or gets an `InputError`, and that both happen. */
function fuzz(inputs, runs, attempt) {
  const outcomes = new Set();
  const property = fc.property(inputs, (input) => {
    try {
      attempt(input);
      outcomes.add('accepted');
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      outcomes.add('refused');
    }
  });
  fc.assert(property, { seed: SEED, numRuns: runs * SCALE, includeErrorInReport: true });
  expect([...outcomes].sort()).toEqual(['accepted', 'refused']);
}

const anywhere = fc.noBias(fc.nat(2 ** 20));
const edit = fc.record({ at: anywhere, from: anywhere, how: fc.nat(4) });
const damagedIr = fc
  .tuple(fc.nat(SAMPLES.length - 1), fc.array(edit, { minLength: 1, maxLength: 2 }))
  .map(([sample, edits]) => {
    const tokens = [...SAMPLES[sample]];
    const positions = [...tokens.keys()].filter((index) => tokens[index].trim());
    for (const { at, from, how } of edits) {
      const index = positions[at % positions.length];
      // A token of the same class often leaves IR that is valid, and so reaches the simulator.
      const alike = tokens.filter(
        (token) => token[0] === tokens[index][0] || (/^\d/.test(token) && /^\d/.test(tokens[index])),
      );
      const pool = [[''], ODD_TOKENS, tokens, alike, alike][how];
      tokens[index] = pool[from % pool.length] ?? '';
    }
    return tokens.join('');
  });

test('damaged IR is refused with a clear error, or runs to an end', () => {
  fuzz(damagedIr, 600, (text) => simulateIr(text, { block: [8] }, { maxSteps: 20_000 }));
});

const VALUE_PIECES =
  'f32[4] i8[0] u64[3] f16[2] [ ] 99999999999 :iota :random :uninit :1,2 :@none @ & &p +16 - null local[8] { } , 1 -1.5 0xff 1e999 nan true é'.split(
    ' ',
  );
const valueText = fc.array(fc.constantFrom(...VALUE_PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const KERNEL =
  'define amdgpu_kernel void @k(ptr %p, ptr %q, i8 %n, half %h, { i32, ptr } %s, <2 x float> %v, ptr addrspace(3) %l) { ret void }';

test('any VALUE for any kind of parameter is refused with a clear error, or makes a launch', () => {
  fuzz(fc.tuple(fc.constantFrom(...'qnhsvl'), valueText), 3000, ([name, value]) =>
    launchOfIr(KERNEL, { args: { [name]: value } }),
  );
});

test('any gpudbg: line is refused with a clear error, or gives flags', () => {
  const word = fc.oneof(
    fc.constantFrom(...'--grid --block --arg --wave --checks --save --help -- 0 1,2 a=b " \' ='.split(' ')),
    fc.string(),
  );
  fuzz(fc.array(word, { maxLength: 4 }), 1000, (words) =>
    readDirectives({ path: 'k.ll', text: `; gpudbg: ${words.join(' ')}` }),
  );
});
