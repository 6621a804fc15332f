import { expect, test } from 'vitest';
import { packagePath, readSourceText } from '../compiler/index.ts';
import { simulateIr } from './support.ts';

const fibonacci = [0, 1, 1, 2, 3, 5, 8, 13];
const staged = (t) => [fibonacci[t % 8], t + 5, 3 * 10 ** (t % 4)][t % 3];
const files = ['14', '19', '22'].flatMap((version) => [`clang${version}-O0.ll`, `clang${version}-O3.ll`]);

test.each(files)('%s runs clean and computes what its source says', (file) => {
  const { text } = readSourceText(packagePath('tests', 'fixtures', 'clang', file));
  const { values, findings } = simulateIr(text, { block: [64], args: { 0: 'i32[64]', 1: 'i32[1]', 2: 3 } });
  expect(findings).toEqual([]);
  expect(values[0]).toEqual(Array.from({ length: 64 }, (_, t) => staged(63 - t) + (t & 1) * 4));
  expect(values[1]).toEqual([2016]);
});
