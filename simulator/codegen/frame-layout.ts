import { alignUp } from '../../compiler/index.ts';
import { mapPart } from '../lanes/cleanup.ts';
import { type LaneFunction, laneBytes, type Node, type Step } from '../lanes/nodes.ts';
import { FRAME } from '../machine/memory-map.ts';

/** Larger segments fuse more, but take the optimising compiler longer than they save. */
const MAX_SEGMENT_NODES = 256;

function cutSegments(fn: LaneFunction): void {
  for (const { steps } of fn.blocks) {
    let nodes = 0;
    steps.forEach((step, index) => {
      const previous = steps[index - 1];
      const starts = !previous || step.isEvent || !!previous.suspension || nodes > MAX_SEGMENT_NODES;
      step.segment = starts ? step.pc : previous.segment;
      nodes = (starts ? 0 : nodes) + step.nodes.length;
    });
  }
}

/**
 * Cuts a function into segments, and gives a frame slot to each value that outlives its own. For inspection any step
 * may become a segment by itself, so there it is each value that outlives its step.
 */
export function layOutFrame(fn: LaneFunction, waveSize: number, inspectable: boolean): void {
  cutSegments(fn);
  const kept = new Set<Node>(fn.parameters.filter((node) => node.live));
  const keep = (node: Node): Node => {
    if (node.step) kept.add(node);
    return node;
  };
  const use = (node: Node, user: Step): void => {
    if (inspectable ? node.step !== user : node.step?.segment !== user.segment) keep(node);
  };
  for (const block of fn.blocks) {
    block.phis.forEach(keep);
    for (const step of block.steps) {
      for (const node of step.nodes) {
        if (node.kind === 'capture') keep(node);
        for (const arg of node.args) use(arg, step);
      }
    }
    for (const { condition, lanes, moves } of block.edges) {
      for (const node of [condition, lanes, ...moves.map(({ value }) => value)]) use(node, block.steps.at(-1)!);
    }
  }
  for (const parts of fn.inspectable.values()) for (const part of parts) mapPart(part, keep);

  let end = FRAME.waiting + 8 * fn.blocks.length;
  for (const varying of [false, true]) {
    for (const node of kept) {
      if (node.varying !== varying) continue;
      node.slot = end;
      end += varying ? laneBytes(node.type) * waveSize : 8;
    }
    end = alignUp(end, 64);
  }
  fn.slotBytes = end;
}
