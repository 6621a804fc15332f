import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Elements } from '../../compiler/index.ts';
import { agree, toleranceOf } from './tolerance.ts';

it.each([
  ['f16', 'u16', 0x7bf0],
  ['bf16', 'u16', 0x7f70],
  ['f32', 'u32', 0x7f7ffff0],
])(
  'never lets %s values agree that are more than 4 encodings apart, nor parts those 2 apart',
  (type, integer, most) => {
    const decode = (bits) => {
      const bytes = new Uint8Array(4);
      new Elements({ type: integer, bytes }).set(0, bits);
      return new Elements({ type, bytes }).at(0);
    };
    const property = fc.property(fc.nat(most), (bits) => {
      const agreeAt = (distance) => agree(type, decode(bits), decode(bits + distance), toleranceOf({}));
      expect([agreeAt(2), agreeAt(5)]).toEqual([true, false]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  },
);

it('treats NaNs, zeros, infinities and integers exactly, however wide the tolerance', () => {
  const wide = toleranceOf({ tolerance: 10, absTolerance: 10 });
  expect(agree('f32', Number.NaN, Number.NaN, wide)).toBe(true);
  expect(agree('f32', 0, -0, toleranceOf({ ulps: 0 }))).toBe(true);
  expect(agree('f32', Number.NaN, 1, wide)).toBe(false);
  expect(agree('f32', Number.POSITIVE_INFINITY, 3e38, wide)).toBe(false);
  expect(agree('i64', 2n ** 60n, 2n ** 60n + 1n, wide)).toBe(false);
});
