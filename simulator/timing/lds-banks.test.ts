import fc from 'fast-check';
import { expect, test } from 'vitest';
import { useBanks } from './lds-banks.ts';

const WAVE = Array.from({ length: 64 }, (_, lane) => lane);
const conflicts = (offsetOf, width, operation = 'load', lanes = WAVE) =>
  useBanks(lanes, WAVE.map(offsetOf), 0, width, operation).conflictCycles;

test.each([
  [4, [0, 128, 384, 896, 1920, 3968]],
  [8, [0, 256, 768, 1792, 3840]],
  [16, [0, 512, 1536, 3584]],
])("64 strided reads of %i bytes give an MI300X's counts", (width, counts) => {
  expect(counts.map((_, power) => 64 * conflicts((lane) => lane * width * 2 ** power, width))).toEqual(counts);
});

test('lanes share a word that they read, but not one that they update', () => {
  expect(conflicts(() => 8, 4)).toBe(0);
  expect(conflicts(() => 8, 4, 'update')).toBe(62);
});

test('128-bit reads and writes group lanes differently', () => {
  const sameBanks = (lane) => 128 * lane;
  expect([conflicts(sameBanks, 16, 'load', [0, 20]), conflicts(sameBanks, 16, 'load', [0, 4])]).toEqual([1, 0]);
  expect([conflicts(sameBanks, 16, 'store', [0, 20]), conflicts(sameBanks, 16, 'store', [0, 4])]).toEqual([0, 1]);
});

test('any 32-bit read follows the rule: for each half wave, the most words in one bank, less one', () => {
  const rule = (words) =>
    Math.max(...words.map((word) => new Set(words.filter((other) => other % 32 === word % 32)).size)) - 1;
  fc.assert(
    fc.property(fc.array(fc.nat(200), { minLength: 64, maxLength: 64 }), (words) => {
      expect(conflicts((lane) => 4 * words[lane], 4)).toBe(rule(words.slice(0, 32)) + rule(words.slice(32)));
    }),
    { seed: 1 },
  );
});
