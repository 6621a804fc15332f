import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath, Random } from '../compiler/index.ts';
import { gpudbgJson } from './support.ts';

const FOLDER = packagePath('tests', 'fixtures', 'triton');
const fixtures = (prefix) => readdirSync(FOLDER).filter((name) => name.startsWith(prefix));
const random = new Random(1);
/** Quarters, whose products and sums are exact in every format. */
const numbers = (count) => Array.from({ length: count }, () => (random.below(33) - 16) / 4);
const buffer = (type, values) => `${type}[${values.length}]:${values}`;

function run(name, grid, args, output) {
  const flags = args.flatMap((value, at) => ['--arg', `${at}=${value}`]);
  const { findings, buffers } = gpudbgJson(['run', `${FOLDER}/${name}`, '--grid', grid, ...flags]);
  expect(findings.filter(({ severity }) => severity !== 'note')).toEqual([]);
  return buffers[output].values;
}

test('a vector add with a ragged end', () => {
  const [x, y] = [numbers(300), numbers(300)];
  const sums = run('add.gfx942.llir', '2', [buffer('f32', x), buffer('f32', y), 'f32[300]', 300], 2);
  expect(sums).toEqual(x.map((value, at) => value + y[at]));
});

test.each(fixtures('softmax'))('%s', (name) => {
  const rows = [numbers(201), numbers(201), numbers(201)];
  const got = run(name, '3', [buffer('f32', rows.flat()), 'f32[603]', 201], 1);
  const wanted = rows.flatMap((row) => row.map((x) => 1 / row.reduce((sum, y) => sum + Math.exp(y - x), 0)));
  expect(Math.max(...wanted.map((value, at) => Math.abs(got[at] / value - 1)))).toBeLessThan(1e-5);
});

test.each(fixtures('matmul'))('%s', (name) => {
  const [, element, tile] = /-(\w+)-(\d+)/.exec(name);
  const [m, n, k] = [32, 64, 48];
  const [a, b, type] = [numbers(m * k), numbers(k * n), element.replace('fp', 'f')];
  const got = run(name, `${m / tile},${n / tile}`, [buffer(type, a), buffer(type, b), `f32[${m * n}]`, n, k], 2);
  const row = (at) => a.slice(Math.floor(at / n) * k).slice(0, k);
  expect(got).toEqual(
    Array.from({ length: m * n }, (_, at) => row(at).reduce((sum, x, inner) => sum + x * b[inner * n + (at % n)], 0)),
  );
});
