import type { AccessShape } from '../machine/access.ts';
import { CONTROL, ENTRY, LANE_IDS, OFFSETS, STAMP } from '../machine/memory-map.ts';
import { branchIf, type Code, type Local, type Locals, loop, select, when } from '../wasm/code.ts';
import { i32, i32x4, i64, isNonZero64, readWord, v128, writeWord } from '../wasm/instructions.ts';
import { forEachLane, type QuadRange, quadBits } from './lane-code.ts';

const n = i32.constant;

/** What the filter needs of the access helper that it is part of. */
export interface FilteredAccess {
  shape: AccessShape;
  locals: Locals;
  quads: QuadRange;
  valid: Code;
  dense: Code;
  field(offset: number): Code;
  reportSuspects(lanes: Code): Code;
}

/** The few operations that the filter needs, on one lane or on four. */
interface Arithmetic {
  type: 'i32' | 'v128';
  spread(scalar: Code): Code;
  load(address: Code): Code;
  store(address: Code, value: Code): Code;
  or(a: Code, b: Code): Code;
  pick(condition: Code, ifTrue: Code, ifFalse: Code): Code;
  unordered(stamp: Code, me: Code, first: Code, span: Code): Code;
}

const SCALAR: Arithmetic = {
  type: 'i32',
  spread: (scalar) => scalar,
  load: i32.load,
  store: i32.store,
  or: i32.or,
  pick: select,
  unordered: (stamp, me, first, span) =>
    i32.and(i32.and(i32.ne(stamp, n(0)), i32.ne(stamp, me)), i32.ge_u(i32.sub(stamp, first), span)),
};

const VECTOR: Arithmetic = {
  type: 'v128',
  spread: i32x4.splat,
  load: v128.load,
  store: v128.store,
  or: v128.or,
  pick: (condition, ifTrue, ifFalse) => v128.bitselect(ifTrue, ifFalse, condition),
  unordered: (stamp, me, first, span) =>
    v128.andnot(
      i32x4.ge_u(i32x4.sub(stamp, first), span),
      v128.or(i32x4.eq(stamp, v128.constant(0, 0, 0, 0)), i32x4.eq(stamp, me)),
    ),
};

/** The generated half of the race filter; machine/race-filter.ts explains the stamps. */
class FilterEmitter {
  private readonly cells: Local;
  private readonly shift: Local;
  private readonly reads: Local;
  private readonly atomics: Local;
  private readonly waveStamp: Local;
  private readonly first: Local;
  private readonly span: Local;
  private readonly suspects: Local;

  constructor(private readonly access: FilteredAccess) {
    const word = (): Local => access.locals.take('i32');
    [this.cells, this.shift, this.reads, this.atomics] = [word(), word(), word(), word()];
    [this.waveStamp, this.first, this.span, this.suspects] = [word(), word(), word(), access.locals.take('i64')];
  }

  emit(): Code {
    const { field, dense, shape, reportSuspects } = this.access;
    const origin = field(ENTRY.origin);
    const epoch = i32.load(origin, CONTROL.epochs);
    const fitsGranules = i32.eq(i32.shl(n(1), this.shift.get), n(shape.size));
    const canBeDense = shape.size <= shape.alignment;
    return when(field(ENTRY.raceCells), [
      this.cells.set(i32.add(field(ENTRY.raceCells), i32.load(origin, CONTROL.origins))),
      this.shift.set(field(ENTRY.raceShift)),
      this.reads.set(field(ENTRY.raceReads)),
      this.atomics.set(field(ENTRY.raceAtomics)),
      this.waveStamp.set(i32.or(epoch, readWord(CONTROL.firstThread))),
      this.span.set(i32.sub(epoch, this.first.tee(i32.load(origin, CONTROL.firstEpochs)))),
      when(i32.eqz(origin), writeWord(CONTROL.stampedGlobal, n(1))),
      canBeDense ? when(i32.and(dense, fitsGranules), this.byQuad(), this.byLane()) : this.byLane(),
      when(isNonZero64(this.suspects.get), reportSuspects(this.suspects.get)),
    ]);
  }

  /** Tests a granule's stamps against this access, leaves the access's own, and sets `conflict`. */
  private visit(math: Arithmetic, cell: Code, me: Code, [first, span]: Code[], conflict: Local): Code {
    const { racesAs } = this.access.shape;
    const [stamp, differs] = [this.access.locals.take(math.type), this.access.locals.take(math.type)];
    const [reads, atomics] = [i32.add(cell, this.reads.get), i32.add(cell, this.atomics.get)];
    const isUnordered = (address: Code): Code => [
      stamp.set(math.load(address)),
      math.unordered(stamp.get, me, first!, span!),
    ];
    const test = (address: Code): Code => conflict.set(math.or(conflict.get, isUnordered(address)));
    const join = (address: Code): Code => [
      differs.set(isUnordered(address)),
      math.store(address, math.pick(differs.get, math.or(stamp.get, math.spread(n(STAMP.several))), me)),
    ];
    return [
      conflict.set(isUnordered(cell)),
      racesAs === 'read' ? join(reads) : when(this.reads.get, test(reads)),
      racesAs === 'atomic' ? join(atomics) : when(this.atomics.get, test(atomics)),
      racesAs === 'write' ? math.store(cell, me) : [],
    ];
  }

  private cellAt(offset: Code): Code {
    return i32.add(this.cells.get, i32.shl(i32.shr_u(offset, this.shift.get), n(2)));
  }

  private byQuad(): Code {
    const { locals, quads } = this.access;
    const vector = (): Local => locals.take('v128');
    const [cell, me, conflict, wave, first, span] = [
      locals.take('i32'),
      vector(),
      vector(),
      vector(),
      vector(),
      vector(),
    ];
    const at = quads.at.get;
    const offset = i32.load(at, OFFSETS);
    // A misaligned access straddles granules, which this path does not follow: leave it to the exact detector.
    const straddles = i32x4.splat(i32.sub(n(0), i32.ne(i32.and(offset, n(this.access.shape.size - 1)), n(0))));
    return [
      wave.set(i32x4.splat(this.waveStamp.get)),
      first.set(i32x4.splat(this.first.get)),
      span.set(i32x4.splat(this.span.get)),
      quads.forEach([
        cell.set(this.cellAt(offset)),
        me.set(i32x4.add(wave.get, v128.load(at, LANE_IDS))),
        this.visit(VECTOR, cell.get, me.get, [first.get, span.get], conflict),
        when(
          v128.any_true(conflict.tee(v128.or(conflict.get, straddles))),
          this.suspects.set(i64.or(this.suspects.get, quadBits(conflict.get, at))),
        ),
      ]),
    ];
  }

  private byLane(): Code {
    const { locals, valid, shape } = this.access;
    const [cell, last, me, conflict] = [locals.take('i32'), locals.take('i32'), locals.take('i32'), locals.take('i32')];
    return forEachLane(locals, valid, (at) => {
      const [offset, lane] = [i32.load(at, OFFSETS), i32.shr_u(at, n(2))];
      return [
        cell.set(this.cellAt(offset)),
        last.set(this.cellAt(i32.add(offset, n(shape.size - 1)))),
        me.set(i32.add(this.waveStamp.get, lane)),
        loop((again) => [
          this.visit(SCALAR, cell.get, me.get, [this.first.get, this.span.get], conflict),
          when(
            conflict.get,
            this.suspects.set(i64.or(this.suspects.get, i64.shl(i64.constant(1), i64.extend_u(lane)))),
          ),
          branchIf(i32.le_u(cell.tee(i32.add(cell.get, n(4))), last.get), again),
        ]),
      ];
    });
  }
}

export const filterRaces = (access: FilteredAccess): Code =>
  access.shape.racesAs ? new FilterEmitter(access).emit() : [];
