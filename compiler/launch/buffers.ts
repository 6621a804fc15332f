import { isAbsolute, join } from 'node:path';
import { InputError } from '../errors.ts';
import { readBytes } from '../files.ts';
import { Random } from '../random.ts';
import { ELEMENT_TYPES, type Element, Elements, type ElementType } from './element-types.ts';
import { decodeNpy } from './npy.ts';
import { type BufferSpec, parseFloatValue, parseInteger } from './value-syntax.ts';

export const MAX_BUFFER_BYTES = 2 ** 30;

export interface LaunchBuffer {
  name: string;
  type: ElementType;
  /** The contents before the launch. No back end changes them. */
  bytes: Uint8Array;
  /** Whether the contents count as never written. */
  uninitialized: boolean;
  /** Whether gpudbg made the buffer up because the user gave none. */
  assumed?: boolean;
  /** Where a captured launch had it, since other buffers may point into it. Only the simulator can honour this. */
  address?: number;
  /** For a partly written buffer: non-zero for each byte that was never written. */
  undefinedBytes?: Uint8Array;
}

/** What never-written memory holds: not zero, so that relying on zero shows. */
export const UNWRITTEN_BYTE = 0xcd;

export function parseElement(type: ElementType, text: string): Element {
  const { isFloat, bytes } = ELEMENT_TYPES[type];
  return isFloat ? parseFloatValue(text) : parseInteger(text, bytes * 8);
}

function randomElement(type: ElementType, random: Random): Element {
  const { isFloat, bytes } = ELEMENT_TYPES[type];
  if (isFloat) return (random.nextWord() >>> 8) / 2 ** 24;
  return bytes === 8 ? (BigInt(random.nextWord()) << 32n) | BigInt(random.nextWord()) : random.nextWord();
}

/** Makes a buffer's contents. Files are looked up from `directory`; `:random` is seeded by the name. */
export function createBuffer(name: string, spec: BufferSpec, directory = '.'): LaunchBuffer {
  const locate = (path: string): string => (isAbsolute(path) ? path : join(directory, path));
  if (spec.kind === 'npy')
    return { name, ...decodeNpy(readBytes(locate(spec.path)), locate(spec.path)), uninitialized: false };
  const { type, count, fill } = spec;
  const length = count * ELEMENT_TYPES[type].bytes;
  if (length > MAX_BUFFER_BYTES) throw new InputError(`a buffer can hold at most ${MAX_BUFFER_BYTES / 2 ** 20} MiB`);
  const buffer: LaunchBuffer = { name, type, bytes: new Uint8Array(length), uninitialized: fill.kind === 'uninit' };
  const elements = new Elements(buffer);
  if (fill.kind === 'uninit') buffer.bytes.fill(UNWRITTEN_BYTE);
  if (fill.kind === 'iota') for (let index = 0; index < count; index++) elements.set(index, index);
  if (fill.kind === 'random') {
    const random = Random.fromText(name);
    for (let index = 0; index < count; index++) elements.set(index, randomElement(type, random));
  }
  if (fill.kind === 'list') {
    if (fill.values.length > count)
      throw new InputError(`${fill.values.length} values do not fit in ${type}[${count}]`);
    for (const [index, text] of fill.values.entries()) elements.set(index, parseElement(type, text));
    for (let filled = fill.values.length * ELEMENT_TYPES[type].bytes; filled < length; filled *= 2) {
      buffer.bytes.copyWithin(filled, 0, filled);
    }
  }
  if (fill.kind === 'file') {
    const path = locate(fill.path);
    const file = readBytes(path);
    const data = path.endsWith('.npy') ? decodeNpy(file, path) : { type, bytes: file };
    if (data.type !== type) throw new InputError(`${path} holds ${data.type}, not ${type}`);
    if (data.bytes.length !== length) {
      throw new InputError(`${path} holds ${data.bytes.length} bytes, but ${type}[${count}] takes ${length}`);
    }
    buffer.bytes.set(data.bytes);
  }
  return buffer;
}
