import { mapPart } from './cleanup.ts';
import { inLoop, type LaneBlock, type LaneFunction, type Loop, Node } from './nodes.ts';

/** Marks where the lanes that part at `branch` meet again, and the loops that they leave in different iterations. */
function markJoins(blocks: LaneBlock[], branch: LaneBlock): void {
  // Each pending block is labelled by the way that lanes reach it; two labels meeting make a join.
  const pending = new Map<number, number>();
  const join = (block: LaneBlock): void => {
    block.isJoin = true;
    pending.set(block.index, block.index);
  };
  const makeDivergent = (loop: Loop): void => {
    loop.divergent = true;
    for (const { edges } of blocks.slice(loop.header.index, loop.last.index + 1)) {
      for (const { to } of edges) if (to.index > loop.last.index) join(to);
    }
  };
  const follow = (from: LaneBlock, to: LaneBlock, label: number): void => {
    if (to.index <= from.index) {
      if (to.index <= branch.index) makeDivergent(to.loop!);
    } else if ((pending.get(to.index) ?? label) === label) pending.set(to.index, label);
    else join(to);
  };
  for (const [index, { to }] of branch.edges.entries()) follow(branch, to, -1 - index);
  for (let index = branch.index + 1; pending.size > 1; index++) {
    const label = pending.get(index);
    if (label === undefined) continue;
    pending.delete(index);
    for (const { to } of blocks[index]!.edges) follow(blocks[index]!, to, label);
  }
}

/** Whether other lanes may compute `node` again between a lane's computing it and that lane's reaching `user`. */
function mayBeOverwritten(fn: LaneFunction, node: Node, user: LaneBlock | undefined): boolean {
  const home = node.step?.block;
  if (!home?.loop || home === user) return false;
  if (fn.isIrreducible) return true;
  for (let loop: Loop | undefined = home.loop; loop && !(user && inLoop(loop, user)); loop = loop.parent) {
    if (loop.divergent) return true;
  }
  return false;
}

function propagate(fn: LaneFunction): void {
  let changed = true;
  const vary = (node: Node): void => {
    if (node.varying || node.type === 'mask') return;
    node.varying = true;
    changed = true;
  };
  const divergentBranches = new Set<LaneBlock>();
  while (changed) {
    changed = false;
    for (const block of fn.blocks) {
      const varies = (node: Node): boolean =>
        node.type !== 'mask' && (node.varying || mayBeOverwritten(fn, node, block));
      if (block.isJoin || fn.isIrreducible) block.phis.forEach(vary);
      for (const { nodes } of block.steps) {
        for (const node of nodes) {
          const variation = node.effect?.variation ?? (node.kind === 'laneBit' ? 'varying' : 'arguments');
          if (variation === 'uniform' || (variation === 'arguments' && !node.args.some(varies))) continue;
          vary(node);
          node.effect?.results.forEach(vary);
        }
      }
      for (const { moves } of block.edges) for (const { phi, value } of moves) if (varies(value)) vary(phi);
      if (divergentBranches.has(block) || !block.edges.some(({ condition }) => varies(condition))) continue;
      divergentBranches.add(block);
      markJoins(fn.blocks, block);
      changed = true;
    }
  }
}

function insertCaptures(fn: LaneFunction): void {
  const captures = new Map<Node, Node>();
  const captureOf = (node: Node): Node => {
    let capture = captures.get(node);
    if (capture) return capture;
    // What a suspending effect yields is only there when the next step begins.
    const waits = node.kind === 'result' && node.args[0]!.effect!.suspends;
    const step = waits ? fn.steps[node.step!.pc + 1]! : node.step!;
    capture = new Node(-1 - captures.size, 'capture', node.type, [node], step);
    capture.varying = node.type !== 'mask';
    capture.live = true;
    captures.set(node, capture);
    return capture;
  };
  for (const block of fn.blocks) {
    const seen = (node: Node): Node => (mayBeOverwritten(fn, node, block) ? captureOf(node) : node);
    for (const { nodes } of block.steps) for (const node of nodes) node.args = node.args.map(seen);
    for (const edge of block.edges) {
      edge.condition = seen(edge.condition);
      for (const move of edge.moves) move.value = seen(move.value);
    }
  }
  // An inspected lane may be waiting anywhere while the others go round a loop.
  const inspected = (node: Node): Node =>
    node.step?.block.loop && (node.varying || node.type === 'mask' || mayBeOverwritten(fn, node, undefined))
      ? captureOf(node)
      : node;
  for (const [value, parts] of fn.inspectable)
    fn.inspectable.set(
      value,
      parts.map((part) => mapPart(part, inspected)),
    );
  for (const capture of captures.values()) capture.step!.nodes.push(capture);
}

/** Decides which nodes are one scalar for the whole wave, and adds the copies that lanes leaving a loop early need. */
export function analyseUniformity(fn: LaneFunction): void {
  propagate(fn);
  insertCaptures(fn);
}
