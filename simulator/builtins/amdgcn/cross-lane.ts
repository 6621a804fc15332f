import type { IntType } from '../../../compiler/index.ts';
import { permuteLanes, readFirstLane } from '../../codegen/effects.ts';
import { isZero, type Node, type Part } from '../../lanes/nodes.ts';
import type { Lowering } from '../../lower/lowering.ts';
import { resize } from '../../lower/pieces.ts';
import { type Builtin, type Builtins, pure, withPrefix } from '../builtin.ts';

/** Whether the lane numbered `source` is in a mask. */
export function hasLane({ b }: Lowering, mask: Node, source: Node): Node {
  return b.op('ne', b.op('and', b.op('to_i32', b.op('shr_u', b.op('to_i64', mask), b.op('to_i64_u', source))), 1), 0);
}

function moveMasks(l: Lowering, part: Part, source: Node): Pick<Part, 'undefined' | 'poison'> {
  const move = (mask: Node): Node => (isZero(mask) ? mask : l.b.ballot(hasLane(l, mask, source)));
  return { undefined: [move(l.b.union(part.undefined))], poison: move(part.poison) };
}

/** Each lane's copy of a value from the lane `source`, which is below 64. An inactive lane gives an undefined 0. */
export function fetchFromLane(l: Lowering, parts: Part[], source: Part): Part[] {
  const { b } = l;
  const isActive = hasLane(l, b.exec, source.node);
  const guard = l.program.checks.has('inactive-lane') ? b.ballot(b.op('not', isActive)) : b.noLanes;
  const [missing] = l.host({ guard, args: [source.node], results: ['mask'], removable: true }, (call) => {
    call.machine.origins.taint(call, {
      kind: 'inactive-lane',
      what: `lane ${call.word(0, call.firstLane)}, which was not active`,
    });
  });
  const fetch = (node: Node): Node => b.select(isActive, permuteLanes(b, node, source.node), 0);
  return parts.map((part) => {
    const fetched: Part = { node: fetch(part.node), ...moveMasks(l, part, source.node) };
    fetched.undefined.push(missing!);
    return { ...l.derived(fetched.node, [fetched, source]), allocation: part.allocation && fetch(part.allocation) };
  });
}

/** Each lane's copy of a value from the first active lane. */
export function fetchFromFirstLane(l: Lowering, parts: Part[]): Part[] {
  const { b } = l;
  const first = b.op('to_i32', b.op('ctz', b.op('to_i64', b.exec)));
  return parts.map((part) => ({
    node: readFirstLane(b, part.node),
    ...moveMasks(l, part, first),
    allocation: part.allocation && readFirstLane(b, part.allocation),
  }));
}

/** A ballot as an integer of the given width. One undefined vote makes it undefined for all. */
export function ballotBits(l: Lowering, vote: Part, bits: number): Part {
  const { b } = l;
  const spread = (mask: Node): Node => b.ballot(b.op('ne', b.op('to_i64', b.op('and', mask, b.exec)), 0));
  const node = resize(b, b.op('to_i64', b.ballot(vote.node)), bits > 32 ? 'i64' : 'i32');
  return { node, undefined: [spread(b.union(vote.undefined))], poison: spread(vote.poison) };
}

/** Counts the bits of one half of a mask that lie below the lane's own. */
const countLowerLanes = (firstLane: number): Builtin =>
  pure(({ b }, _, mask, base) => {
    const below = b.op('to_i64_u', b.op('min_s', b.op('max_s', b.op('sub', b.laneId, firstLane), 0), 32));
    const lower = b.op('to_i32', b.op('sub', b.op('shl', b.number('i64', 1), below), 1));
    return b.op('add', b.op('popcnt', b.op('and', mask!, lower)), base!);
  });

export const CROSS_LANE: Builtins = withPrefix('llvm.amdgcn.', {
  ballot: (l, { args, type }) => [ballotBits(l, args[0]![0]!, (type as IntType).bits)],
  readfirstlane: (l, { args }) => fetchFromFirstLane(l, args[0]!),
  readlane(l, { args: [value, lane] }) {
    const [source] = fetchFromFirstLane(l, lane!);
    return fetchFromFirstLane(
      l,
      fetchFromLane(l, value!, l.derived(l.b.op('and', source!.node, l.waveSize - 1), [source!])),
    );
  },
  'mbcnt.lo': countLowerLanes(0),
  'mbcnt.hi': countLowerLanes(32),
  'ds.bpermute'(l, { args: [address, value] }) {
    const { b } = l;
    // RDNA's LDS crossbar is 32 lanes wide, also for a wave of 64.
    const span = l.program.target.waveSizes.includes(32) ? 32 : 64;
    const source = b.op(
      'or',
      b.op('and', b.op('shr_u', address![0]!.node, 2), span - 1),
      b.op('and', b.laneId, 64 - span),
    );
    return fetchFromLane(l, value!, l.derived(source, address!));
  },
});
