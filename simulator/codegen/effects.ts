import type { LaneBuilder } from '../lanes/builder.ts';
import { isZero, type LaneType, laneBytes, type Node } from '../lanes/nodes.ts';
import type { AccessSite } from '../machine/access.ts';
import type { HostFunction } from '../machine/host-call.ts';
import { CALL_VALUES, CONTROL, MEMORY_KIND, UNDEFINED_BYTES } from '../machine/memory-map.ts';
import { type Code, call, when } from '../wasm/code.ts';
import { i32, i64, isNonZero64, readWord, writeWord } from '../wasm/instructions.ts';
import { accessHelper, clearUndefinedBytes, splittingHelper } from './access-helper.ts';
import { callOut } from './careful-access.ts';
import type { EffectContext } from './effect-context.ts';
import { forEachLane, inRow, loadScalar, lowestAt, storeScalar } from './lane-code.ts';
import { loadBytes } from './memory-code.ts';
import { uniformLoadHelper } from './uniform-load.ts';

const n = i32.constant;
const passRows = (rows: Code[]): Code => rows.map((row, index) => writeWord(CALL_VALUES + 4 * index, row)).join('');

export interface HostOptions {
  args?: Node[];
  results?: LaneType[];
  /** Call only for the active lanes of this mask, and not at all without any. Results are then empty masks. */
  guard?: Node;
  /** A function of its arguments alone: dropped if unused, and called for just one lane if they are uniform. */
  pure?: boolean;
  removable?: boolean;
  uniform?: boolean;
  suspends?: boolean;
  /** Call only while the word at this address is not zero. */
  onlyWhile?: number;
}

/** Calls a TypeScript function once for the wave. */
export function hostEffect(b: LaneBuilder, options: HostOptions, run: HostFunction): Node[] {
  const { args: given = [], results: resultTypes = [], guard, pure, suspends } = options;
  if (guard && isZero(guard)) return resultTypes.map(() => b.noLanes);
  const site = b.step;
  let id: number | undefined;
  const results = b.effect(guard ? [guard, ...given] : given, resultTypes, {
    variation: options.uniform ? 'uniform' : pure ? 'arguments' : 'varying',
    removable: pure || options.removable,
    guarded: guard !== undefined,
    suspends,
    emit(context, all) {
      const args = guard ? all.slice(1) : all;
      id ??= context.runtime.hosts.push({ site, run, args, results, guard: guard && all[0], isPure: !!pure }) - 1;
      const homes = [...args, ...results].map((node) =>
        node.varying ? context.home(node) : i32.or(context.home(node), n(1)),
      );
      const firstLane = i64.and(context.exec, i64.sub(i64.constant(0), context.exec));
      const once = pure && !args.some((arg) => arg.varying || arg.type === 'mask');
      const lanes = guard ? i64.and(context.scalar(all[0]!), context.exec) : once ? firstLane : context.exec;
      const invoke = passRows(homes) + callOut(context.runtime.imports.host, lanes, n(id));
      if (!guard) return options.onlyWhile === undefined ? invoke : when(readWord(options.onlyWhile), invoke);
      return when(
        isNonZero64(lanes),
        invoke,
        results.map((result) => i64.store(context.home(result), i64.constant(0))),
      );
    },
  });
  return results;
}

/** Ends the segment at a workgroup barrier that orders the given `MEMORY_KIND` bits. */
export function barrierEffect(b: LaneBuilder, spaces: Node): void {
  b.effect([readFirstLane(b, spaces)], [], {
    variation: 'uniform',
    suspends: true,
    isBarrier: true,
    emit: (context, args) => writeWord(CONTROL.barrierSpaces, context.scalar(args[0]!)),
  });
  b.forgetExpressions();
}

/** The value that one lane holds. Both the lane's number and the result are uniform; inactive lanes hold 0. */
export function readFirstLane(b: LaneBuilder, value: Node): Node {
  if (!value.step && !value.varying) return value;
  const [result] = b.effect([value], [value.type], {
    variation: 'uniform',
    removable: true,
    emit(context, [arg]) {
      if (!arg!.varying) return context.define(result!, context.scalar(arg!));
      const at = lowestAt(context.exec);
      const read = loadScalar(arg!.type, inRow(laneBytes(arg!.type), context.home(arg!), at));
      return context.define(result!, arg!.type === 'bool' ? i32.and(read, n(1)) : read);
    },
  });
  return result!;
}

/** Each lane's copy of `value` from the lane that `source` names. The caller must hide what inactive lanes yield. */
export function permuteLanes(b: LaneBuilder, value: Node, source: Node): Node {
  const bytes = laneBytes(value.type);
  const type = bytes === 8 ? 'i64' : 'i32';
  const [result] = b.effect([value, source], [value.type], {
    variation: 'varying',
    removable: true,
    emit(context, [values, sources]) {
      const helper = context.runtime.linker.helper(
        `permute ${bytes}`,
        ['i32', 'i32', 'i32', 'i64'],
        undefined,
        (locals, to, from, lanes, mask) =>
          forEachLane(locals, mask!.get, (at) => {
            const sourceAt = i32.shl(i32.and(i32.load(i32.add(lanes!.get, at)), n(63)), n(2));
            return storeScalar(type, inRow(bytes, to!.get, at), loadScalar(type, inRow(bytes, from!.get, sourceAt)));
          }),
      );
      return call(helper, context.home(result!), context.row(values!), context.row(sources!), context.exec);
    },
  });
  return result!;
}

/** For each active lane, the bit of `mask` that belongs to the active lane `source`. Empty masks cost next to nothing. */
export function permuteMask(b: LaneBuilder, mask: Node, source: Node): Node {
  if (isZero(mask)) return mask;
  const [result] = b.effect([mask, source], ['mask'], {
    variation: 'uniform',
    removable: true,
    passesMaskOn: true,
    emit(context, args) {
      const { linker } = context.runtime;
      const helper = linker.helper('permute mask', ['i64', 'i32', 'i64'], 'i64', (locals, bits, sources, lanes) => {
        const moved = locals.take('i64');
        const bitAt = (at: Code): Code =>
          i64.and(i64.shr_u(bits!.get, i64.extend_u(i32.load(i32.add(sources!.get, at)))), i64.constant(1));
        const move = (at: Code): Code =>
          moved.set(i64.or(moved.get, i64.shl(bitAt(at), i64.extend_u(i32.shr_u(at, n(2))))));
        return when(isNonZero64(bits!.get), forEachLane(locals, lanes!.get, move)) + moved.get;
      });
      const bits = i64.and(context.scalar(args[0]!), context.exec);
      return context.define(result!, call(helper, bits, context.row(args[1]!), context.exec));
    },
  });
  return result!;
}

function callAccess(context: EffectContext, site: AccessSite, address: Node, allocation: Node, rows: Code[]): Code {
  const { runtime } = context;
  const helper = allocation.varying ? splittingHelper(runtime, site.shape) : accessHelper(runtime, site.shape);
  const allocations = allocation.varying ? context.home(allocation) : context.scalar(allocation);
  return passRows(rows) + call(helper, n(runtime.idOfAccess(site)), context.row(address), allocations, context.exec);
}

export interface Loaded {
  /** One integer for each field of the shape. */
  fields: Node[];
  /** One mask for each byte. */
  undefined: Node[];
}

/** A load, or with `operands` an atomic read-modify-write. */
export function readingEffect(
  b: LaneBuilder,
  site: AccessSite,
  address: Node,
  allocation: Node,
  operands: Node[] = [],
): Loaded {
  const { shape } = site;
  const types = shape.fields.map((field): LaneType => (field.bytes === 8 ? 'i64' : 'i32'));
  const fieldCount = types.length;
  for (let byte = 0; byte < shape.size; byte++) types.push('mask');
  const results = b.effect([address, allocation].concat(operands), types, {
    access: site,
    variation: shape.update || shape.kinds & MEMORY_KIND.private ? 'varying' : 'arguments',
    emit(context, args) {
      const pointer = args[0]!;
      let code: Code;
      if (fields[0]!.varying || pointer.varying) {
        const rows = fields.map((field) => context.home(field));
        for (let index = 2; index < args.length; index++) rows.push(context.row(args[index]!));
        code = callAccess(context, site, pointer, args[1]!, rows);
      } else code = loadUniformly(context, site, pointer, args[1]!, fields);
      masks.forEach((mask, byte) => {
        if (mask.live) code += context.define(mask, i64.load(n(0), UNDEFINED_BYTES + 8 * byte));
      });
      return code + clearUndefinedBytes(shape.size);
    },
  });
  const fields = results.slice(0, fieldCount);
  const masks = results.slice(fieldCount);
  site.effect = results[0]?.args[0];
  return { fields, undefined: masks };
}

function loadUniformly(
  context: EffectContext,
  site: AccessSite,
  address: Node,
  allocation: Node,
  fields: Node[],
): Code {
  const { runtime } = context;
  const location = context.temporary('i32');
  const helper = uniformLoadHelper(runtime, site.shape);
  const id = n(runtime.idOfAccess(site));
  return site.shape.fields.reduce(
    (code, { bytes, offset }, index) => code + context.define(fields[index]!, loadBytes(bytes, location.get, offset)),
    location.set(call(helper, id, context.scalar(address), context.scalar(allocation), context.exec)),
  );
}

export function storeEffect(b: LaneBuilder, site: AccessSite, address: Node, allocation: Node, stored: Loaded): void {
  const count = stored.fields.length;
  b.effect([address, allocation].concat(stored.fields, stored.undefined), [], {
    variation: 'varying',
    access: site,
    emit(context, args) {
      const masks = args.slice(2 + count);
      site.storedUndefined = masks;
      const rows = args.slice(2, 2 + count).map((field) => context.row(field));
      const access = callAccess(context, site, args[0]!, args[1]!, rows);
      if (masks.every(isZero)) return access;
      const possible = [...new Set(masks)].map((mask) => context.scalar(mask)).reduce((all, mask) => i64.or(all, mask));
      const announce = masks.map((mask, byte) => i64.store(n(0), context.scalar(mask), UNDEFINED_BYTES + 8 * byte));
      return (
        when(isNonZero64(i64.and(possible, context.exec)), [announce, writeWord(CONTROL.hasUndefinedBytes, n(1))]) +
        access +
        clearUndefinedBytes(site.shape.size)
      );
    },
  });
}
