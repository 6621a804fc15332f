import { type Block, ControlFlow, type IrFunction, successorsOf } from '../../compiler/index.ts';
import { inLoop, type LaneBlock, type Loop } from './nodes.ts';

/**
 * A wave sweeps over a function's blocks in one fixed order and runs each at which lanes wait. Every loop is
 * contiguous and jumps back only from its last block, so lanes rejoin at the first block that they share, and all
 * lanes in a loop are in the same iteration.
 */
export interface Sweep {
  blocks: LaneBlock[];
  isIrreducible: boolean;
  /** Where the edge from `from` to `to` leads: a back edge goes by way of its loop's last block. */
  destination(from: LaneBlock, to: Block): LaneBlock;
}

/** The strongly connected components of the graph on `blocks`, which must be in reverse post-order. */
function componentsOf(flow: ControlFlow<Block>, blocks: Block[], header: Block | undefined): Block[][] {
  const inside = new Set(blocks);
  const successors = (block: Block): Block[] =>
    successorsOf(block).filter((next) => inside.has(next) && next !== header);
  // Kosaraju's algorithm, which yields the components in topological order.
  const { order } = new ControlFlow(header ?? blocks[0]!, successors);
  const components: Block[][] = [];
  for (const root of order) {
    if (!inside.delete(root)) continue;
    const component = [root];
    for (const block of component) {
      if (block !== header) component.push(...flow.predecessorsOf(block).filter((from) => inside.delete(from)));
    }
    components.push(component.sort((a, b) => flow.rankOf(a) - flow.rankOf(b)));
  }
  return components;
}

/** Lets an empty block skip the blocks that only it leads to, as far as its loop goes. */
function findSkips(flow: ControlFlow<Block>, blocks: LaneBlock[]): void {
  for (const block of blocks.toReversed()) {
    const around = block.loop?.header === block ? block.loop.parent : block.loop;
    for (let next = blocks[block.skipTo]; next && block.source; next = blocks[block.skipTo]) {
      if ((around && !inLoop(around, next)) || !flow.dominates(block.source, next.source ?? next.loop!.header.source!))
        break;
      if (next.loop === around && !next.source) break;
      block.skipTo = next.skipTo;
    }
  }
}

export function sweepOf(fn: IrFunction): Sweep {
  const flow = new ControlFlow(fn.blocks[0]!, successorsOf);
  const blocks: LaneBlock[] = [];
  const bySource = new Map<Block, LaneBlock>();
  let isIrreducible = false;

  const append = (source: Block | undefined, loop: Loop | undefined): LaneBlock => {
    const index = blocks.length;
    const block: LaneBlock = { index, source, loop, skipTo: index + 1, isJoin: false, phis: [], steps: [], edges: [] };
    blocks.push(block);
    if (source) bySource.set(source, block);
    return block;
  };

  const appendLoop = (members: Block[], parent: Loop | undefined): void => {
    const header = append(members[0], undefined);
    const loop: Loop = { header, last: header, parent, divergent: false };
    header.loop = loop;
    isIrreducible ||= members.some((member) => !flow.dominates(members[0]!, member));
    appendAll(componentsOf(flow, members, members[0]).slice(1), loop);
    const latches = members.filter((member) => successorsOf(member).includes(members[0]!));
    const last = blocks.at(-1)!;
    loop.last =
      latches.length === 1 && last.source === latches[0] && last.loop === loop ? last : append(undefined, loop);
  };

  const appendAll = (components: Block[][], loop: Loop | undefined): void => {
    for (const component of components) {
      const first = component[0]!;
      if (component.length > 1 || successorsOf(first).includes(first)) appendLoop(component, loop);
      else append(first, loop);
    }
  };

  appendAll(componentsOf(flow, flow.order, undefined), undefined);
  if (!isIrreducible) findSkips(flow, blocks);
  const destination = (from: LaneBlock, to: Block): LaneBlock => {
    const target = bySource.get(to)!;
    return target.index > from.index || target.loop!.last === from ? target : target.loop!.last;
  };
  return { blocks, isIrreducible, destination };
}
