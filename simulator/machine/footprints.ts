import { functionName, instructionsOf, reachOf, requireHeap } from '../../compiler/index.ts';
import type { LaneFunction, Node, Step } from '../lanes/nodes.ts';
import type { AccessShape, AccessSite } from './access.ts';
import type { Allocation } from './allocations.ts';
import { MEMORY_KIND } from './memory-map.ts';
import type { Program } from './program.ts';

/** One place that accesses shared memory, with the constants or launch words that its allocation is one of. */
export interface SharedAccess {
  site: AccessSite;
  /** Absent if it could be any. */
  sources?: Node[];
}

/** What a launch may do to one allocation. */
export interface Footprint {
  allocation: Allocation;
  accesses: AccessSite[];
  isWritten: boolean;
}

import { pieceCount } from '../lower/pieces.ts';

/** What lowering one scalar of one instruction costs, with its checks. */
const HEAP_BYTES_PER_SCALAR = 5000;
const SHARED = MEMORY_KIND.global | MEMORY_KIND.lds;

function sourcesOf(allocation: Node): Node[] | undefined {
  const nodes = new Set([allocation]);
  const sources: Node[] = [];
  for (const node of nodes) {
    if (node.kind === 'phi' || node.kind === 'capture') for (const arg of node.args) nodes.add(arg);
    else if (node.operator?.name === 'select') for (const arg of node.args.slice(1)) nodes.add(arg);
    else if ((node.kind === 'constant' && node.bits !== 0n) || node.fixedAddress !== undefined) sources.push(node);
    else return undefined;
  }
  return sources;
}

function sharedAccessesOf({ steps }: LaneFunction): SharedAccess[] {
  return steps.flatMap(({ nodes }) =>
    nodes.flatMap(({ effect, args }) =>
      effect?.access && effect.access.shape.kinds & SHARED
        ? [{ site: effect.access, sources: sourcesOf(args[1]!) }]
        : [],
    ),
  );
}

/** An atomic whose scope may not cover everyone who shares the memory is treated like a plain access. */
function raceClassOf({ shape, atomicity }: AccessSite): AccessShape['racesAs'] {
  const scope = atomicity?.scope.replace(/-?one-as$/, '');
  const covers = scope === '' || scope === 'agent' || (scope === 'workgroup' && !(shape.kinds & MEMORY_KIND.global));
  return covers ? 'atomic' : shape.operation === 'load' ? 'read' : 'write';
}

/** The steps that a wave can run after `start` before it meets a barrier that orders LDS. */
function stepsUntilBarrier(fn: LaneFunction, start: Step): Set<Step> {
  const reached = new Set([start]);
  for (const step of reached) {
    if (ordersLds(step)) continue;
    if (step !== step.block.steps.at(-1)) reached.add(fn.steps[step.pc + 1]!);
    else for (const { to } of step.block.edges) reached.add(to.steps[0]!);
  }
  return reached;
}

const ordersLds = ({ nodes }: Step): boolean =>
  nodes.some(
    ({ effect, args }) => effect?.isBarrier && args[0]!.kind === 'constant' && Number(args[0]!.bits) & MEMORY_KIND.lds,
  );

/**
 * A read of LDS cannot race if no write to that variable lies between the same barriers, as in the inner loop of a
 * tiled product. This takes for granted that all waves meet the same barriers, which is checked separately.
 */
function exemptQuietReads({ device }: Program, fn: LaneFunction, accesses: SharedAccess[]): void {
  const placesOf = ({ sources }: SharedAccess): number[] | undefined =>
    sources?.every(
      (source) => source.kind === 'constant' && device.allocations.all[Number(source.bits)]!.kind === 'lds',
    )
      ? // Dynamic arrays share an address, and so count as one.
        sources.map((source) => device.allocations.all[Number(source.bits)]!.address)
      : undefined;
  const inLds = accesses.filter(({ site }) => site.shape.kinds & MEMORY_KIND.lds);
  const quiet = new Set(inLds.filter((access) => access.site.shape.racesAs === 'read' && placesOf(access)));
  if (quiet.size === 0) return;
  const isArgumentInGlobalMemory = ({ site, sources }: SharedAccess): boolean =>
    !!sources?.every((source) => source.fixedAddress !== undefined) &&
    site.pointerType.space === 'flat' &&
    !fn.source.params.some(({ type }) => type.kind === 'pointer' && type.space === 'lds');
  for (const start of [fn.steps[0]!, ...fn.steps.filter(ordersLds).map(({ pc }) => fn.steps[pc + 1]!)]) {
    const steps = stepsUntilBarrier(fn, start);
    const here = inLds.filter(({ site }) => steps.has(fn.steps[site.site.pc]!));
    const written = here
      .filter((access) => access.site.shape.operation !== 'load' && !isArgumentInGlobalMemory(access))
      .map(placesOf);
    for (const read of here) {
      if (written.some((places) => !places || places.some((place) => placesOf(read)?.includes(place))))
        quiet.delete(read);
    }
  }
  for (const { site } of quiet) site.shape.racesAs = undefined;
}

/** Lowers all that a kernel can call, lists its shared accesses, and decides how the race filter treats each. */
export function surveyAccesses(program: Program): SharedAccess[] {
  const sources = [...reachOf(program.module, program.kernel).functions];
  const scalars = sources
    .flatMap(instructionsOf)
    .reduce((sum, { type }) => sum + Math.min(64, Math.max(1, pieceCount(type))), 0);
  requireHeap(scalars * HEAP_BYTES_PER_SCALAR, `the code of ${functionName(program.kernel)}`);
  const functions = sources.map((source) => program.functions[program.idOfFunction(source)]!.fn);
  const accesses = functions.flatMap(sharedAccessesOf);
  if (!program.filtersRaces) return accesses;
  for (const { site } of accesses) site.shape.racesAs = raceClassOf(site);
  const makesCalls =
    functions.length > 1 &&
    functions[0]!.steps.some(({ nodes }) => nodes.some(({ effect }) => effect?.suspends && !effect.isBarrier));
  if (!makesCalls && program.checks.has('barrier-divergence')) exemptQuietReads(program, functions[0]!, accesses);
  return accesses;
}

/** The footprints of the launch whose arguments are in place. */
export function footprintsOf(program: Program, ldsAllocations: Allocation[]): Footprint[] {
  const { allocations, memory } = program.device;
  const candidates = [...allocations.all.filter(({ kind }) => kind === 'global'), ...ldsAllocations];
  const footprints = new Map(
    candidates.map((allocation): [number, Footprint] => [
      allocation.id,
      { allocation, accesses: [], isWritten: false },
    ]),
  );
  const view = new DataView(memory.bytes.buffer);
  for (const { site, sources } of program.sharedAccesses) {
    const ids = sources?.map(({ fixedAddress, bits }) =>
      fixedAddress === undefined ? Number(bits) : view.getUint32(fixedAddress, true),
    );
    for (const id of ids && !ids.includes(0) ? ids : footprints.keys()) {
      const footprint = footprints.get(id);
      if (!footprint || !(site.shape.kinds & MEMORY_KIND[footprint.allocation.kind!])) continue;
      footprint.accesses.push(site);
      footprint.isWritten ||= site.shape.operation !== 'load';
    }
  }
  return [...footprints.values()];
}
