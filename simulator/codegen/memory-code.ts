import type { AccessShape, Field } from '../machine/access.ts';
import { ALLOCATION_TABLE, CONTROL, ENTRY } from '../machine/memory-map.ts';
import type { Code } from '../wasm/code.ts';
import { i32, i64 } from '../wasm/instructions.ts';

const n = i32.constant;

export const loadBytes = (bytes: number, address: Code, offset = 0): Code =>
  ({ 1: i32.load8, 2: i32.load16, 4: i32.load, 8: i64.load })[bytes]!(address, offset);
export const storeBytes = (bytes: number, address: Code, value: Code, offset = 0): Code =>
  ({ 1: i32.store8, 2: i32.store16, 4: i32.store, 8: i64.store })[bytes]!(address, value, offset);

/** Covers `size` bytes with pieces of 8, 4, 2 and 1. */
export function piecesOf(size: number, start = 0): Field[] {
  const pieces: Field[] = [];
  for (let offset = 0; offset < size; offset += pieces.at(-1)!.bytes) {
    pieces.push({ offset: start + offset, bytes: [8, 4, 2, 1].find((bytes) => bytes <= size - offset)! });
  }
  return pieces;
}

export const entryField = (entry: Code, field: number): Code => i32.load(entry, ALLOCATION_TABLE + field);
export const linearStart = (entry: Code): Code =>
  i32.add(entryField(entry, ENTRY.linear), i32.load(entryField(entry, ENTRY.origin), CONTROL.origins));
export const isRefused = (entry: Code, { size, kinds }: AccessShape): Code =>
  i32.or(i32.eqz(i32.and(entryField(entry, ENTRY.kind), n(kinds))), i32.lt_u(entryField(entry, ENTRY.size), n(size)));
