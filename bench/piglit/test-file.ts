import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ELEMENT_TYPES, type ElementType, type SourceText } from '../../compiler/index.ts';

/** Reads the files of piglit's program tester: a `[config]` section, then `[test]` sections of `key: value` lines. */

export type Section = Map<string, string[]>;

export interface TestFile {
  source: SourceText;
  config: Section;
  tests: Section[];
}

export interface Argument {
  index: number;
  type: ElementType;
  /** Of the vector type; 1 for a scalar. */
  width: number;
  /** In vectors; absent for an argument that is passed by value. */
  length?: number;
  /** Repeated to fill the buffer. Empty for `NULL`, which stands for local memory or a null pointer. */
  values: (number | bigint)[];
  /** Which values are written with a minus, since a JavaScript NaN keeps no sign. */
  hasMinus: boolean[];
  tolerance: number;
  isInUlps: boolean;
}

const TYPES: Record<string, ElementType> = {
  ...{ char: 'i8', uchar: 'u8', short: 'i16', ushort: 'u16', int: 'i32', uint: 'u32', long: 'i64', ulong: 'u64' },
  ...{ half: 'f16', float: 'f32', double: 'f64' },
};

export function readTestFile(path: string): TestFile {
  const text = readFileSync(path, 'utf8');
  const description = path.endsWith('.cl') ? (/\/\*!(.*?)!\*\//s.exec(text)?.[1] ?? '') : text;
  const sections: Section[] = [];
  for (const line of description
    .replace(/#.*/g, '')
    .replace(/\\[ \t]*\n/g, ' ')
    .split('\n')) {
    if (/^\s*\[(config|test)\]/.test(line)) sections.push(new Map());
    const [, key, value] = /^\s*(\w+)\s*:(.*)/.exec(line) ?? [];
    const section = sections.at(-1);
    if (key) section?.set(key, [...(section.get(key) ?? []), value!.trim()]);
  }
  const [config = new Map<string, string[]>(), ...tests] = sections;
  const named = config.get('program_source_file')?.[0];
  const sourcePath = named ? join(dirname(path), named) : path;
  return { source: { path: sourcePath, text: readFileSync(sourcePath, 'utf8') }, config, tests };
}

function parseFloatText(text: string): number {
  const [sign, size] = [text.startsWith('-') ? -1 : 1, text.replace(/^[-+]/, '').toLowerCase()];
  if (size.startsWith('inf')) return sign * Infinity;
  const [, whole, fraction = '', exponent = '0'] = /^0x([\da-f]*)\.?([\da-f]*)(?:p([-+]?\d+))?$/.exec(size) ?? [];
  if (whole !== undefined)
    return sign * (Number(`0x${whole}${fraction}`) / 16 ** fraction.length) * 2 ** Number(exponent);
  if (size !== 'nan' && Number.isNaN(Number(size))) throw new Error(`cannot read the number ${text}`);
  return sign * Number(size);
}

/** As C's `strtoll` reads it: a leading zero means octal. */
function parseIntegerText(text: string, type: ElementType): bigint {
  const size = BigInt(text.replace(/^[-+]/, '').replace(/^0(?=\d)/, '0o'));
  const wrap = type.startsWith('i') ? BigInt.asIntN : BigInt.asUintN;
  return wrap(8 * ELEMENT_TYPES[type].bytes, text.startsWith('-') ? -size : size);
}

const ARGUMENT =
  /^(\d+)\s+(?:buffer\s+)?([a-z]+)(\d*)(?:\[(\d+)\])?\s+(?:repeat\s+)?(.*?)(?:\s+tolerance\s+(\S+)(\s+ulp)?)?$/s;

export function parseArgument(line: string): Argument {
  const [, index, typeName = '', width, length, list = '', tolerance = '0', ulp] = ARGUMENT.exec(line) ?? [];
  const type = TYPES[typeName];
  if (!type) throw new Error(`cannot read the argument ${line.slice(0, 60)}`);
  const words = list === 'NULL' ? [] : list.split(/\s+/);
  return {
    index: Number(index),
    type,
    width: Number(width || 1),
    length: length === undefined ? undefined : Number(length),
    values: words.map((word) => (ELEMENT_TYPES[type].isFloat ? parseFloatText(word) : parseIntegerText(word, type))),
    hasMinus: words.map((word) => word.startsWith('-')),
    tolerance: Number(tolerance),
    isInUlps: ulp !== undefined,
  };
}
