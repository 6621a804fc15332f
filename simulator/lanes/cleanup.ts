import { isZero, type LaneFunction, type Node, type Part } from './nodes.ts';

function resolve(node: Node): Node {
  let current = node;
  while (current.replacement) current = current.replacement;
  return current;
}

/** Replaces every node that a part mentions. */
export const mapPart = (part: Part, map: (node: Node) => Node): Part => ({
  node: map(part.node),
  undefined: part.undefined.map(map),
  poison: map(part.poison),
  allocation: part.allocation && map(part.allocation),
});

/** Gives each phi its incoming values as arguments, so that analyses can treat it like any other node. */
function connectPhis(fn: LaneFunction): void {
  for (const { edges } of fn.blocks)
    for (const { moves } of edges) for (const { phi, value } of moves) phi.args.push(value);
}

/** Finds the masks that are empty on every path, such as a loop counter's "undefined". */
function removeEmptyMasks(nodes: Node[], noLanes: Node): void {
  const combines = (node: Node): boolean =>
    node.type === 'mask' && (node.kind === 'phi' || node.operator?.name === 'or' || node.operator?.name === 'and');
  const empty = new Set(nodes.filter(combines));
  const isEmpty = (node: Node): boolean => isZero(node) || empty.has(node);
  for (let before = -1; before !== empty.size; ) {
    before = empty.size;
    for (const node of empty) {
      if (!(node.operator?.name === 'and' ? node.args.some(isEmpty) : node.args.every(isEmpty))) empty.delete(node);
    }
  }
  for (const node of empty) node.replacement = noLanes;
}

/** Removes phis and unions that have only one input, such as the allocation of a pointer that a loop advances. */
function removeCopies(nodes: Node[]): void {
  const merges = nodes.filter((node) => node.kind === 'phi' || (node.type === 'mask' && node.operator?.name === 'or'));
  for (let changed = true; changed; ) {
    changed = false;
    for (const node of merges) {
      if (node.replacement) continue;
      const inputs = node.args
        .map(resolve)
        .filter((input) => input !== node && (node.kind === 'phi' || !isZero(input)));
      if (inputs.length === 0 || inputs.some((input) => input !== inputs[0])) continue;
      node.replacement = inputs[0];
      changed = true;
    }
  }
}

function markLive(roots: Node[]): void {
  for (let node = roots.pop(); node; node = roots.pop()) {
    if (node.live) continue;
    node.live = true;
    node.args = node.args.map(resolve);
    for (const arg of node.args) roots.push(arg);
  }
}

/** Drops the lane code that cannot matter. Most of it is bookkeeping for checks that cannot fire. */
export function cleanUp(fn: LaneFunction, noLanes: Node): void {
  connectPhis(fn);
  const nodes = fn.blocks.flatMap((block) => [...block.phis, ...block.steps.flatMap((step) => step.nodes)]);
  removeEmptyMasks(nodes, noLanes);
  removeCopies(nodes);
  const roots = nodes.filter(
    ({ effect, args }) => effect && !effect.removable && !(effect.guarded && isZero(resolve(args[0]!))),
  );
  const keep = (node: Node): Node => roots[roots.push(resolve(node)) - 1]!;
  for (const [value, parts] of fn.inspectable)
    fn.inspectable.set(
      value,
      parts.map((part) => mapPart(part, keep)),
    );
  for (const edge of fn.blocks.flatMap((block) => block.edges)) {
    edge.condition = keep(edge.condition);
    edge.lanes = keep(edge.lanes);
  }
  markLive(roots);
  for (const block of fn.blocks) {
    block.phis = block.phis.filter((phi) => phi.live);
    for (const step of block.steps) step.nodes = step.nodes.filter((node) => node.live);
    for (const edge of block.edges) {
      edge.moves = edge.moves.filter(({ phi }) => phi.live).map(({ phi, value }) => ({ phi, value: resolve(value) }));
    }
  }
}
