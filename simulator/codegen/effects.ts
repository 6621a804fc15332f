import type { LaneBuilder } from '../lanes/builder.ts';
import { isZero, type LaneType, laneBytes, type Node } from '../lanes/nodes.ts';
import type { AccessSite } from '../machine/access.ts';
import type { HostFunction } from '../machine/host-call.ts';
import { CALL_VALUES, CONTROL, MEMORY_KIND, UNDEFINED_BYTES } from '../machine/memory-map.ts';
import { type Code, call, when } from '../wasm/code.ts';
import { i32, i64, isNonZero64, readWord, writeWord } from '../wasm/instructions.ts';
import { accessHelper, clearUndefinedBytes, splittingHelper } from './access-helper.ts';
import type { EffectContext } from './effect-context.ts';
import { forEachLane, inRow, loadScalar, storeScalar } from './lane-code.ts';
import { loadBytes } from './memory-code.ts';
import { uniformLoadHelper } from './uniform-load.ts';

const n = i32.constant;
const passRows = (rows: Code[]): Code => rows.map((row, index) => writeWord(CALL_VALUES + 4 * index, row));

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
      const invoke = [passRows(homes), i64.store(n(0), lanes, CONTROL.mask), call(context.runtime.imports.host, n(id))];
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
      const at = i32.shl(i32.wrap(i64.ctz(context.exec)), n(2));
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

function callAccess(context: EffectContext, site: AccessSite, address: Node, allocation: Node, rows: Code[]): Code {
  const { runtime, exec } = context;
  const [id, addresses] = [n(runtime.idOfAccess(site)), context.row(address)];
  return [
    passRows(rows),
    allocation.varying
      ? call(splittingHelper(runtime, site.shape), id, addresses, context.home(allocation), exec)
      : call(accessHelper(runtime, site.shape), id, addresses, context.scalar(allocation), exec),
  ];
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
  const types = shape.fields.map(({ bytes }): LaneType => (bytes === 8 ? 'i64' : 'i32'));
  const results = b.effect(
    [address, allocation, ...operands],
    [...types, ...Array<LaneType>(shape.size).fill('mask')],
    {
      access: site,
      variation: shape.update || shape.kinds & MEMORY_KIND.private ? 'varying' : 'arguments',
      emit(context, args) {
        const [pointer, origin, ...rest] = args as [Node, Node, ...Node[]];
        const readMasks = masks.map((mask, byte) =>
          mask.live ? context.define(mask, i64.load(n(0), UNDEFINED_BYTES + 8 * byte)) : [],
        );
        const afterwards = [readMasks, clearUndefinedBytes(shape.size)];
        if (fields.some((field) => field.varying) || pointer.varying) {
          const rows = [...fields.map((field) => context.home(field)), ...rest.map((operand) => context.row(operand))];
          return [callAccess(context, site, pointer, origin, rows), afterwards];
        }
        const location = context.temporary('i32');
        const id = n(context.runtime.idOfAccess(site));
        return [
          location.set(
            call(
              uniformLoadHelper(context.runtime, shape),
              id,
              context.scalar(pointer),
              context.scalar(origin),
              context.exec,
            ),
          ),
          shape.fields.map(({ bytes, offset }, index) =>
            context.define(fields[index]!, loadBytes(bytes, location.get, offset)),
          ),
          afterwards,
        ];
      },
    },
  );
  const [fields, masks] = [results.slice(0, types.length), results.slice(types.length)];
  site.effect = results[0]?.args[0];
  return { fields, undefined: masks };
}

export function storeEffect(b: LaneBuilder, site: AccessSite, address: Node, allocation: Node, stored: Loaded): void {
  const count = stored.fields.length;
  b.effect([address, allocation, ...stored.fields, ...stored.undefined], [], {
    variation: 'varying',
    access: site,
    emit(context, args) {
      const masks = args.slice(2 + count);
      site.storedUndefined = masks;
      const rows = args.slice(2, 2 + count).map((field) => context.row(field));
      const access = callAccess(context, site, args[0]!, args[1]!, rows);
      const possible = [...new Set(masks)].filter((mask) => !isZero(mask)).map((mask) => context.scalar(mask));
      if (possible.length === 0) return access;
      const announce = masks.map((mask, byte) => i64.store(n(0), context.scalar(mask), UNDEFINED_BYTES + 8 * byte));
      const anyUndefined = isNonZero64(
        i64.and(
          possible.reduce((all, mask) => i64.or(all, mask)),
          context.exec,
        ),
      );
      return [
        when(anyUndefined, [announce, writeWord(CONTROL.hasUndefinedBytes, n(1))]),
        access,
        clearUndefinedBytes(site.shape.size),
      ];
    },
  });
}
