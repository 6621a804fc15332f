import { alignUp } from '../ir/data-layout.ts';
import type { GlobalVariable, IrFunction, Module } from '../ir/model.ts';
import { variableName } from '../ir/names.ts';
import { reachOf } from './call-graph.ts';

export interface LdsVariable {
  name: string;
  offset: number;
  bytes: number;
  /** `dynamic` is `extern __shared__`; `argument` is an OpenCL `local` pointer parameter. */
  kind: 'static' | 'dynamic' | 'argument';
  variable?: GlobalVariable;
}

export interface LdsLayout {
  staticBytes: number;
  /** Static and dynamic together. */
  bytes: number;
  variables: LdsVariable[];
}

/** Gives room to just the LDS variables that a kernel can reach. All dynamic arrays start at one address after them. */
export function layOutLds(module: Module, kernel: IrFunction, dynamicBytes = 0): LdsLayout {
  const { layout } = module;
  const { variables: reached } = reachOf(module, kernel);
  const used = [...module.variables.values()].filter((v) => v.pointerType.space === 'lds' && reached.has(v));
  const alignmentOf = (variable: GlobalVariable): number => variable.alignment ?? layout.alignOf(variable.valueType);
  const isDynamic = (variable: GlobalVariable): boolean =>
    !variable.initializer && layout.sizeOf(variable.valueType) === 0;

  const variables: LdsVariable[] = [];
  let staticBytes = 0;
  // The strictest alignment goes first, as in the back end, which wastes the least.
  for (const variable of used.filter((v) => !isDynamic(v)).sort((a, b) => alignmentOf(b) - alignmentOf(a))) {
    const offset = alignUp(staticBytes, alignmentOf(variable));
    const bytes = layout.sizeOf(variable.valueType);
    variables.push({ name: variableName(variable), offset, bytes, kind: 'static', variable });
    staticBytes = offset + bytes;
  }
  const dynamic = used.filter(isDynamic);
  const offset = alignUp(staticBytes, Math.max(1, ...dynamic.map(alignmentOf)));
  for (const variable of dynamic) {
    variables.push({ name: variableName(variable), offset, bytes: dynamicBytes, kind: 'dynamic', variable });
  }
  return { staticBytes, bytes: dynamicBytes > 0 ? offset + dynamicBytes : staticBytes, variables };
}
