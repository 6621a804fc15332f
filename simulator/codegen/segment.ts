import type { Edge, Node, Step } from '../lanes/nodes.ts';
import { FRAME } from '../machine/memory-map.ts';
import { type Code, select, when } from '../wasm/code.ts';
import { i64, isNonZero64 } from '../wasm/instructions.ts';
import { loadScalar, storeScalar } from './lane-code.ts';
import type { SegmentValues } from './segment-values.ts';
import { type RowMove, VectorLoop } from './vector-loop.ts';

const isVectorWork = (node: Node): boolean =>
  !node.effect && (node.kind === 'ballot' ? node.args[0]!.varying : node.varying);
const scalarStageFrom = (stage: number): number => stage + (stage & 1);
const vectorStageFrom = (stage: number): number => stage | 1;

/**
 * Sorts a segment's nodes into stages. Even stages are scalar code and effects, odd ones are vector loops. Each node
 * goes as early as its inputs allow, which needs the fewest loops.
 */
function assignStages(nodes: Node[]): { stageOf: Map<Node, number>; last: number } {
  const stageOf = new Map<Node, number>();
  const readyAt = (node: Node): number => {
    const stage = stageOf.get(node) ?? 0;
    return node.kind === 'ballot' ? scalarStageFrom(stage) : stage;
  };
  let [lastEffect, last] = [0, 0];
  for (const node of nodes) {
    const ready = node.args.reduce((stage, arg) => Math.max(stage, readyAt(arg)), node.effect ? lastEffect : 0);
    const stage = isVectorWork(node) ? vectorStageFrom(ready) : scalarStageFrom(node.effect?.suspends ? last : ready);
    stageOf.set(node, stage);
    last = Math.max(last, stage);
    if (!node.effect) continue;
    lastEffect = stage;
    for (const result of node.effect.results) stageOf.set(result, stage);
  }
  return { stageOf, last };
}

function blendMask(values: SegmentValues, node: Node, value: Code, lanes: Code): Code {
  const old = i64.load(...values.place(node));
  return i64.xor(old, i64.and(i64.xor(old, value), lanes));
}

function emitEffect(values: SegmentValues, { effect, args }: Node): Code {
  const code = effect!.emit(values, args);
  const fromMemory = effect!.results.filter((result) => result.live && !result.varying && !values.isDefined(result));
  const loads = effect!.suspends
    ? []
    : fromMemory.map((result) => values.define(result, loadScalar(result.type, ...values.place(result))));
  return [values.preparations.splice(0), code, loads];
}

function emitScalar(values: SegmentValues, node: Node): Code {
  if (node.effect) return emitEffect(values, node);
  const args = node.args.map((arg) => values.scalar(arg));
  if (node.kind === 'exec') return values.define(node, values.exec);
  if (node.kind === 'ballot') return values.define(node, select(args[0]!, values.exec, i64.constant(0)));
  if (node.kind === 'capture') return values.define(node, blendMask(values, node, args[0]!, values.exec));
  return values.define(node, node.operator!.scalar(...args));
}

/** Adds the edge's lanes to those that wait at its target, and moves its scalar phis. */
function emitEdge(values: SegmentValues, { to, lanes, moves }: Edge): Code {
  const frame = values.region.frame.get;
  const mask = i64.and(values.scalar(lanes), values.exec);
  const waiting = FRAME.waiting + 8 * to.index;
  const scalarMoves = moves
    .filter(({ phi }) => !phi.varying)
    .map(({ phi, value }) => {
      const next = phi.type === 'mask' ? blendMask(values, phi, values.scalar(value), mask) : values.scalar(value);
      return storeScalar(phi.type, frame, next, phi.slot);
    });
  const arrive = i64.store(frame, i64.or(i64.load(frame, waiting), mask), waiting);
  return scalarMoves.length === 0 ? arrive : when(isNonZero64(mask), [arrive, scalarMoves]);
}

/** The code of consecutive steps of one block, for a non-empty `exec`. */
export function emitSegment(values: SegmentValues, steps: Step[]): Code {
  const { block } = steps[0]!;
  const edges = steps.at(-1) === block.steps.at(-1) ? block.edges : [];
  const rowMoves: RowMove[] = edges.flatMap((edge) =>
    edge.moves.filter(({ phi }) => phi.varying).map((move) => ({ ...move, edge })),
  );
  // A capture that was added to a step must still come before the effect that ends it.
  const listed = steps.flatMap((step) => step.nodes);
  const nodes = [...listed.filter((node) => !node.effect?.suspends), ...listed.filter((node) => node.effect?.suspends)];
  const { stageOf, last } = assignStages(nodes);
  const moveStage = vectorStageFrom(last);

  const stages: Node[][] = Array.from({ length: moveStage + 1 }, () => []);
  const usedLater = new Set<Node>();
  const use = (node: Node, stage: number): void => {
    if (stageOf.get(node) !== stage) usedLater.add(node);
  };
  for (const node of nodes) {
    stages[stageOf.get(node)!]!.push(node);
    for (const arg of node.args) use(arg, stageOf.get(node)!);
  }
  for (const { value, edge } of rowMoves) for (const node of [value, edge.condition]) use(node, moveStage);

  let hasLoop = false;
  const body = stages.map((members, stage): Code => {
    if (stage % 2 === 0) return members.map((node) => emitScalar(values, node));
    const moves = stage === moveStage ? rowMoves : [];
    if (members.length + moves.length === 0) return [];
    hasLoop = true;
    return new VectorLoop(values).emit(members, moves, (node) => node.slot >= 0 || usedLater.has(node));
  });
  const exits = edges.map((edge) => emitEdge(values, edge));
  values.release();
  return [values.prologue, hasLoop ? values.region.quads.measure(values.exec) : [], body, exits];
}
