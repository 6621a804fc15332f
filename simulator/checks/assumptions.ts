import {
  ControlFlow,
  type FindingKind,
  type Launch,
  successorsOf,
  terminatorOf,
  type Value,
} from '../../compiler/index.ts';
import type { Site } from '../lanes/nodes.ts';
import { dependsOn } from './instructions.ts';

/** No argument changes these. */
const FAULTS_OF_THE_CODE: ReadonlySet<FindingKind> = new Set([
  'false-uniform',
  'shared-initializer',
  'unfenced-barrier',
]);

/** The operands of a step, and the conditions of the branches that can lead to it. */
function inputsOf({ fn, instruction }: Site): Value[] {
  const { blocks } = fn.source;
  const flow = new ControlFlow(blocks[0]!, successorsOf);
  const before = new Set(
    blocks.filter((block) => block.instructions.includes(instruction)).flatMap((block) => flow.predecessorsOf(block)),
  );
  for (const block of before) for (const earlier of flow.predecessorsOf(block)) before.add(earlier);
  return [...instruction.operands, ...[...before].flatMap((block) => terminatorOf(block).operands)];
}

/** A sentence on the assumed arguments that may have caused a finding at these steps, if there are any. */
export function assumptionsBehind(launch: Launch, kind: FindingKind, steps: Site[]): string[] {
  if (launch.assumptions.length === 0 || FAULTS_OF_THE_CODE.has(kind)) return [];
  const isTraceable = steps.length > 0 && steps.every(({ fn }) => fn.source === launch.kernel);
  const inputs = isTraceable ? steps.flatMap(inputsOf) : [];
  const suspects = launch.parameters.flatMap(({ name, parameter }) => {
    const flag = launch.assumptions.find((text) => text.replace(/^--arg '?/, '').startsWith(`${name}=`));
    const matters = !isTraceable || inputs.some((input) => dependsOn(input, (source) => source === parameter));
    return flag && matters ? [flag] : [];
  });
  return suspects.length > 0
    ? [`This may come from what was assumed (${suspects.join(' ')}), and not from the kernel.`]
    : [];
}
