import { highWords, lowWords, widenBools } from '../lanes/operators.ts';
import type { AccessShape, Field } from '../machine/access.ts';
import {
  ALLOCATION_TABLE,
  CALL_VALUES,
  CONTROL,
  DIRTY_PAGES,
  ENTRY,
  ENTRY_SHIFT,
  LANE_ALLOCATIONS,
  LANE_IDS,
  LOCATIONS,
  MEMORY_KIND,
  OFFSETS,
  PAGE_SHIFT,
  SINK,
  UNDEFINED_BYTES,
  ZEROS,
} from '../machine/memory-map.ts';
import type { Runtime } from '../machine/runtime.ts';
import {
  branch,
  branchIf,
  type Callable,
  type Code,
  call,
  fillMemory,
  type Local,
  type Locals,
  leave,
  loop,
  when,
} from '../wasm/code.ts';
import { i32, i32x4, i64, isNonZero64, readWord, v128, writeWord } from '../wasm/instructions.ts';
import { forEachLane, inRow, QuadRange, quadBits, quadSelector } from './lane-code.ts';
import { entryField, isRefused, linearStart, loadBytes, piecesOf, storeBytes } from './memory-code.ts';
import { quickLoad } from './quick-load.ts';
import { filterRaces } from './race-filter.ts';

const n = i32.constant;
const ZERO_VECTOR = v128.constant(0, 0, 0, 0);
const LANES = [0, 1, 2, 3];

export const nameOf = (shape: AccessShape): string =>
  `${shape.operation} p${shape.pointerBits} k${shape.kinds} ${shape.size}/${shape.alignment} ${shape.fields.map((f) => `${f.offset}:${f.bytes}`)} ${shape.update?.name ?? ''}${shape.marksPages ? 'paged' : ''} ${shape.racesAs ?? ''}`;

/**
 * The code of one wave's access to one allocation: bounds, observers, the shadow of undefined bytes, then the data.
 * An access is dense when every quad in its span is fully active and consecutive; then a quad moves as one vector.
 */
class AccessEmitter {
  private readonly entry: Local;
  /** The lanes that passed the bounds test. */
  private readonly valid: Local;
  private readonly dense: Local;
  private readonly quads: QuadRange;
  private readonly at: Code;

  constructor(
    private readonly runtime: Runtime,
    private readonly shape: AccessShape,
    private readonly locals: Locals,
    private readonly site: Code,
    private readonly addresses: Code,
    private readonly allocation: Code,
    private readonly mask: Code,
  ) {
    [this.entry, this.valid, this.dense] = [locals.take('i32'), locals.take('i64'), locals.take('i32')];
    this.quads = new QuadRange(locals);
    this.at = this.quads.at.get;
  }

  emit(): Code {
    const { entry, valid, shape, site, allocation } = this;
    const { imports } = this.runtime;
    const isObserved = i32.or(entryField(entry.get, ENTRY.observed), readWord(CONTROL.observeAll));
    const markWritten = [
      i32.store(entry.get, n(1), ALLOCATION_TABLE + ENTRY.written),
      shape.marksPages ? this.markPages() : [],
    ];
    return [
      entry.set(i32.shl(allocation, n(ENTRY_SHIFT))),
      this.quads.measure(this.mask),
      quickLoad({
        shape,
        locals: this.locals,
        quads: this.quads,
        entry: entry.get,
        addresses: this.addresses,
        mask: this.mask,
      }),
      this.locate(),
      when(isNonZero64(valid.get), [
        when(isObserved, call(imports.observe, site, allocation, valid.get)),
        filterRaces({
          shape,
          locals: this.locals,
          quads: this.quads,
          valid: valid.get,
          dense: this.dense.get,
          field: (offset) => this.field(offset),
          reportSuspects: (lanes) => call(imports.suspect, site, allocation, lanes),
        }),
        shape.operation === 'load' ? [] : markWritten,
        shape.operation === 'store' ? this.writeShadow() : this.readShadow(),
      ]),
      shape.update ? this.update() : shape.fields.map((field, index) => this.move(field, index)),
    ];
  }

  private field(offset: number): Code {
    return entryField(this.entry.get, offset);
  }

  private location(lane: number): Code {
    return i32.load(this.at, LOCATIONS + 4 * lane);
  }

  /** Fills `OFFSETS` and `LOCATIONS`. A suspected fault goes to TypeScript, which says which lanes may go on. */
  private locate(): Code {
    const { shape, locals, at, valid } = this;
    const vector = (): Local => locals.take('v128');
    const [low, offset, active, faults, gaps, location] = [vector(), vector(), vector(), vector(), vector(), vector()];
    const [baseLow, baseHigh, limit, start, stride, elsewhere] = [
      vector(),
      vector(),
      vector(),
      vector(),
      vector(),
      vector(),
    ];
    const judged = locals.take('i32');
    const row = inRow(shape.pointerBits / 8, this.addresses, at);
    const wide = [v128.load(row), v128.load(row, 16)];
    const outside = i32x4.gt_u(offset.get, limit.get);
    const farOrOutside = shape.pointerBits === 64 ? v128.or(outside, v128.xor(highWords(wide), baseHigh.get)) : outside;
    const misaligned = v128.and(low.get, i32x4.splat(n(shape.alignment - 1)));
    const consecutive = i32x4.add(
      v128.shuffle(location.get, location.get, [0, 0, 0, 0]),
      v128.constant(...LANES.map((lane) => lane * shape.size)),
    );
    const laneStart =
      shape.kinds & MEMORY_KIND.private
        ? i32x4.add(start.get, i32x4.mul(v128.load(at, LANE_IDS), stride.get))
        : start.get;
    const pass = this.quads.forEach([
      active.set(quadSelector(valid.get, at)),
      low.set(shape.pointerBits === 64 ? lowWords(wide) : v128.load(row)),
      v128.store(at, offset.tee(i32x4.sub(low.get, baseLow.get)), OFFSETS),
      faults.set(v128.or(faults.get, v128.and(v128.or(farOrOutside, misaligned), active.get))),
      v128.store(
        at,
        location.tee(v128.bitselect(i32x4.add(offset.get, laneStart), elsewhere.get, active.get)),
        LOCATIONS,
      ),
      gaps.set(v128.or(gaps.get, v128.xor(location.get, consecutive))),
    ]);
    return [
      valid.set(this.mask),
      baseLow.set(i32x4.splat(this.field(ENTRY.addressLow))),
      baseHigh.set(i32x4.splat(this.field(ENTRY.addressHigh))),
      limit.set(i32x4.splat(i32.sub(this.field(ENTRY.size), n(shape.size)))),
      start.set(i32x4.splat(linearStart(this.entry.get))),
      stride.set(i32x4.splat(this.field(ENTRY.laneStride))),
      elsewhere.set(i32x4.splat(n(shape.operation === 'load' ? ZEROS : SINK))),
      loop((again) => [
        gaps.set(ZERO_VECTOR),
        pass,
        when(i32.and(i32.eqz(judged.get), i32.or(v128.any_true(faults.get), isRefused(this.entry.get, shape))), [
          valid.set(call(this.runtime.imports.fault, this.site, this.allocation, this.addresses, this.mask)),
          judged.set(n(1)),
          branch(again),
        ]),
      ]),
      this.dense.set(i32.eqz(v128.any_true(gaps.get))),
    ];
  }

  /** Runs `whole` on each quad's bytes of a dense access, or `piece` on each lane's. */
  private overShadow(
    whole: (address: Code, offset: number) => Code,
    piece: (address: Code, field: Field) => Code,
  ): Code {
    const { size } = this.shape;
    const delta = this.locals.take('i32');
    const shadowOf = (location: Code): Code => i32.add(location, delta.get);
    const byLane = forEachLane(this.locals, this.valid.get, (at) =>
      piecesOf(size).map((field) => piece(shadowOf(i32.load(at, LOCATIONS)), field)),
    );
    const byQuad = (): Code =>
      this.quads.forEach(Array.from({ length: size / 4 }, (_, index) => whole(shadowOf(this.location(0)), 16 * index)));
    return when(
      delta.tee(this.field(ENTRY.undefinedDelta)),
      size % 4 === 0 ? when(this.dense.get, byQuad(), byLane) : byLane,
    );
  }

  private readShadow(): Code {
    const [vectors, words] = [this.locals.take('v128'), this.locals.take('i64')];
    const widened = (bytes: number, value: Code): Code => (bytes === 8 ? value : i64.extend_u(value));
    return [
      this.overShadow(
        (address, offset) => vectors.set(v128.or(vectors.get, v128.load(address, offset))),
        (address, { bytes, offset }) => words.set(i64.or(words.get, widened(bytes, loadBytes(bytes, address, offset)))),
      ),
      when(
        i32.or(v128.any_true(vectors.get), isNonZero64(words.get)),
        call(this.runtime.imports.readUndefined, this.site, this.allocation, this.valid.get),
      ),
    ];
  }

  private writeShadow(): Code {
    const clear = this.overShadow(
      (address, offset) => v128.store(address, ZERO_VECTOR, offset),
      (address, { bytes, offset }) => storeBytes(bytes, address, bytes === 8 ? i64.constant(0) : n(0), offset),
    );
    return when(
      readWord(CONTROL.hasUndefinedBytes),
      call(this.runtime.imports.writeUndefined, this.site, this.allocation, this.valid.get),
      clear,
    );
  }

  private markPages(): Code {
    const mark = (address: Code): Code => i32.store8(i32.shr_u(address, n(PAGE_SHIFT)), n(1), DIRTY_PAGES);
    const markEnds = (start: Code): Code => [mark(start), mark(i32.add(start, n(this.shape.size - 1)))];
    return forEachLane(this.locals, this.valid.get, (at) => {
      const location = i32.load(at, LOCATIONS);
      return [markEnds(location), markEnds(i32.add(location, this.field(ENTRY.undefinedDelta)))];
    });
  }

  private move({ offset, bytes }: Field, index: number): Code {
    const { at, quads } = this;
    const rowStart = this.locals.take('i32');
    const row = inRow(bytes, rowStart.get, at);
    const halves =
      bytes === 8
        ? [
            [0, 1],
            [2, 3],
          ]
        : [LANES];
    const slotOf = (position: number): number => (bytes === 8 ? position : (position * 4) / bytes);
    const isLoad = this.shape.operation === 'load';
    const selector = quadSelector(this.mask, at);
    const selectors = bytes === 8 ? widenBools(selector) : [selector];
    const scattered = halves.map((lanes, half) => {
      if (!isLoad)
        return lanes.map((lane) =>
          storeBytes(bytes, this.location(lane), loadBytes(Math.max(bytes, 4), row, Math.max(bytes, 4) * lane), offset),
        );
      const gathered = lanes.reduce(
        (vector, lane, position) => v128.loadLane(bytes, this.location(lane), vector, slotOf(position), offset),
        ZERO_VECTOR,
      );
      return v128.store(row, v128.bitselect(gathered, v128.load(row, 16 * half), selectors[half]!), 16 * half);
    });
    const copied = halves.map((_, half) => {
      const [to, from] = isLoad ? [row, this.location(0)] : [this.location(0), row];
      return v128.store(to, v128.load(from, 16 * half), 16 * half);
    });
    const fillsQuads = bytes >= 4 && bytes === this.shape.size;
    const code = fillsQuads
      ? when(this.dense.get, quads.forEach(copied), quads.forEach(scattered))
      : quads.forEach(scattered);
    this.locals.release(rowStart);
    return [rowStart.set(readWord(CALL_VALUES + 4 * index)), code];
  }

  /** An atomic read-modify-write, lane after lane. Its rows are the result, then the operands. */
  private update(): Code {
    const { size, update } = this.shape;
    const rowBytes = Math.max(size, 4);
    const [location, old] = [this.locals.take('i32'), this.locals.take(size === 8 ? 'i64' : 'i32')];
    return forEachLane(this.locals, this.mask, (at) => {
      const element = (index: number): Code => inRow(rowBytes, readWord(CALL_VALUES + 4 * index), at);
      return [
        i64.store(n(0), i64.constant(0), SINK),
        old.set(loadBytes(size, location.tee(i32.load(at, LOCATIONS)))),
        storeBytes(
          size,
          location.get,
          update!.emit(this.locals, [old.get, loadBytes(rowBytes, element(1)), loadBytes(rowBytes, element(2))]),
        ),
        storeBytes(rowBytes, element(0), old.get),
      ];
    });
  }
}

/** `(site, address row, allocation, mask)`, with the data rows in `CALL_VALUES`. */
export function accessHelper(runtime: Runtime, shape: AccessShape): Callable {
  return runtime.linker.helper(
    nameOf(shape),
    ['i32', 'i32', 'i32', 'i64'],
    undefined,
    (locals, site, addresses, allocation, mask) => [
      when(
        i32.eqz(allocation!.get),
        leave(call(runtime.imports.accessUnknown, site!.get, addresses!.get, n(shape.fields.length), mask!.get)),
      ),
      new AccessEmitter(runtime, shape, locals, site!.get, addresses!.get, allocation!.get, mask!.get).emit(),
    ],
  );
}

/** Like `accessHelper`, but with a row of allocations: it looks up the unknown ones, then serves one at a time. */
export function splittingHelper(runtime: Runtime, shape: AccessShape): Callable {
  return runtime.linker.helper(
    `split ${nameOf(shape)}`,
    ['i32', 'i32', 'i32', 'i64'],
    undefined,
    (locals, site, addresses, allocations, mask) => {
      const [current, lanes] = [locals.take('i32'), locals.take('i64')];
      const quads = new QuadRange(locals);
      const at = quads.at.get;
      return [
        quads.measure(mask!.get),
        quads.forEach(v128.store(at, v128.load(i32.add(allocations!.get, at)), LANE_ALLOCATIONS)),
        loop((again) => [
          current.set(i32.load(i32.shl(i32.wrap(i64.ctz(mask!.get)), n(2)), LANE_ALLOCATIONS)),
          lanes.set(i64.constant(0)),
          quads.forEach(
            lanes.set(
              i64.or(lanes.get, quadBits(i32x4.eq(v128.load(at, LANE_ALLOCATIONS), i32x4.splat(current.get)), at)),
            ),
          ),
          lanes.set(i64.and(lanes.get, mask!.get)),
          when(i32.eqz(current.get), [
            call(runtime.imports.lookUp, site!.get, addresses!.get, lanes.get),
            branch(again),
          ]),
          call(accessHelper(runtime, shape), site!.get, addresses!.get, current.get, lanes.get),
          branchIf(isNonZero64(mask!.tee(i64.xor(mask!.get, lanes.get))), again),
        ]),
      ];
    },
  );
}

/** Restores the rule that `UNDEFINED_BYTES` is all zeros between accesses. */
export const clearUndefinedBytes = (size: number): Code =>
  when(readWord(CONTROL.hasUndefinedBytes), [
    fillMemory(n(UNDEFINED_BYTES), n(0), n(8 * size)),
    writeWord(CONTROL.hasUndefinedBytes, n(0)),
  ]);
