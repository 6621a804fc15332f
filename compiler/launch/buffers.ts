import { isAbsolute, join } from 'node:path';
import { InputError } from '../errors.ts';
import { readBytes } from '../files.ts';
import { requireMemory } from '../memory-limits.ts';
import { Random } from '../random.ts';
import { ELEMENT_TYPES, type Element, Elements, type ElementType } from './element-types.ts';
import { decodeNpy } from './npy.ts';
import { type BufferSpec, type Fill, parseFloatValue, parseInteger } from './value-syntax.ts';

export const MAX_BUFFER_BYTES = 2 ** 30;
/** Generated code holds offsets in 32 bits. */
const MAX_DEFERRED_BYTES = 2 ** 32 - 1;
/** A smaller buffer is quicker to fill at once. */
const MIN_DEFERRED_BYTES = 2 ** 24;

export interface DeferredContents {
  length: number;
  /** Both are in bytes, and cover whole elements. */
  read(start: number, length: number): Uint8Array;
}

export interface LaunchBuffer {
  name: string;
  type: ElementType;
  /** The contents before the launch. No back end changes them. */
  readonly bytes: Uint8Array;
  /** Whether the contents count as never written. */
  uninitialized: boolean;
  /** Whether gpudbg made the buffer up because the user gave none. */
  assumed?: boolean;
  /** Where a captured launch had it, since other buffers may point into it. Only the simulator can honour this. */
  address?: number;
  /** For a partly written buffer: non-zero for each byte that was never written. */
  undefinedBytes?: Uint8Array;
  /** For a buffer that is filled on demand, as `profile --sample` asks. Its `bytes` are empty. */
  deferred?: DeferredContents;
  /** For contents that repeat, until `bytes` is first read. Using this instead saves a copy of the buffer. */
  repeating?: { unit: Uint8Array; length: number };
}

export const lengthOfBuffer = (buffer: LaunchBuffer): number =>
  buffer.deferred?.length ?? buffer.repeating?.length ?? buffer.bytes.length;

/** `unit` must not be longer than `target`. */
export function repeatInto(target: Uint8Array, unit: Uint8Array): Uint8Array {
  target.set(unit);
  for (let filled = unit.length; filled < target.length; filled *= 2) target.copyWithin(filled, 0, filled);
  return target;
}

function repeatingBuffer(
  name: string,
  type: ElementType,
  unit: Uint8Array,
  length: number,
  uninitialized: boolean,
): LaunchBuffer {
  let bytes: Uint8Array | undefined;
  return {
    name,
    type,
    uninitialized,
    repeating: { unit, length },
    get bytes() {
      this.repeating = undefined;
      bytes ??= unit.some(Boolean) ? repeatInto(new Uint8Array(length), unit) : new Uint8Array(length);
      return bytes;
    },
  };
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

/** Makes `count` elements of a buffer, from its element `first`. `:random` is seeded by the name. */
function generator(name: string, type: ElementType, fill: Fill): (first: number, count: number) => Uint8Array {
  const size = ELEMENT_TYPES[type].bytes;
  const list = fill.kind === 'list' ? fill.values.map((text) => parseElement(type, text)) : [];
  return (first, count) => {
    const bytes = new Uint8Array(count * size);
    const elements = new Elements({ type, bytes });
    if (fill.kind === 'uninit') bytes.fill(UNWRITTEN_BYTE);
    if (fill.kind === 'iota') for (let index = 0; index < count; index++) elements.set(index, first + index);
    if (fill.kind === 'random') {
      const random = Random.fromText(name);
      random.skip(size === 8 && type !== 'f64' ? 2 * first : first);
      for (let index = 0; index < count; index++) elements.set(index, randomElement(type, random));
    }
    if (list.length > 0) {
      for (let index = 0; index < Math.min(count, list.length); index++)
        elements.set(index, list[(first + index) % list.length]!);
      repeatInto(bytes, bytes.subarray(0, list.length * size));
    }
    return bytes;
  };
}

/** Makes a buffer's contents. Files are looked up from `directory`. */
export function createBuffer(name: string, spec: BufferSpec, directory = '.', mayDefer = false): LaunchBuffer {
  const locate = (path: string): string => (isAbsolute(path) ? path : join(directory, path));
  if (spec.kind === 'npy')
    return { name, ...decodeNpy(readBytes(locate(spec.path)), locate(spec.path)), uninitialized: false };
  const { type, count, fill } = spec;
  const size = ELEMENT_TYPES[type].bytes;
  const length = count * size;
  if (fill.kind === 'list' && fill.values.length > count)
    throw new InputError(`${fill.values.length} values do not fit in ${type}[${count}]`);
  const generate = generator(name, type, fill);
  if (mayDefer && fill.kind !== 'file' && length >= MIN_DEFERRED_BYTES) {
    if (length > MAX_DEFERRED_BYTES) throw new InputError('even with --sample, a buffer must be under 4 GiB');
    const read = (start: number, bytes: number): Uint8Array => generate(start / size, bytes / size);
    return { name, type, bytes: new Uint8Array(0), uninitialized: false, deferred: { length, read } };
  }
  if (length > MAX_BUFFER_BYTES)
    throw new InputError(`a buffer can hold at most ${MAX_BUFFER_BYTES / 2 ** 20} MiB, except in profile --sample`);
  requireMemory(length);
  if (count > 0 && (fill.kind === 'zero' || fill.kind === 'uninit' || fill.kind === 'list')) {
    const unit = generate(0, fill.kind === 'list' ? fill.values.length : 1);
    return repeatingBuffer(name, type, unit, length, fill.kind === 'uninit');
  }
  const buffer: LaunchBuffer = { name, type, bytes: generate(0, count), uninitialized: false };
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
