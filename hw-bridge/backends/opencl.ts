import { dirname, resolve } from 'node:path';
import { InputError, type KernelParameter, type Launch } from '../../compiler/index.ts';
import type { OpenClJob } from '../child/protocol.ts';
import { GUARD_BYTES } from '../guards.ts';
import type { Hardware } from '../runtimes.ts';
import { argumentOf, commonJob, type Plan, type PlanOptions, type SourceFile } from './plan.ts';

function openClArgument(launch: Launch, parameter: KernelParameter): OpenClJob['arguments'][number] {
  const { bytes, pointers } = argumentOf(launch, parameter);
  const [pointer] = pointers;
  if (parameter.type.kind !== 'pointer') {
    if (pointer) throw new InputError(`${parameter.name} holds a pointer inside a value, which OpenCL cannot pass`);
    return { value: bytes };
  }
  if (!pointer) return {};
  const { target, offset } = pointer;
  if ('lds' in target) return { localBytes: target.lds.bytes };
  const length = Math.max(1, target.buffer.bytes.length - offset);
  return { region: { buffer: launch.buffers.indexOf(target.buffer), origin: GUARD_BYTES + offset, length } };
}

function buildOptions({ language, defines, standard }: SourceFile, optimise: boolean): string[] {
  const word = (text: string): string => (/\s/.test(text) ? `"${text}"` : text);
  const common = [...defines.map((define) => `-D ${word(define)}`), ...(optimise ? [] : ['-cl-opt-disable'])];
  // Our default is 2.0, which many runtimes skipped on their way from 1.2 to 3.0.
  const standards = standard ? [standard.toUpperCase()] : language === 'cl' ? ['CL2.0', 'CL3.0', 'CL1.2'] : ['CLC++'];
  return standards.map((name) => [`-cl-std=${name}`, ...common].join(' '));
}

export function planOpenCl(launch: Launch, { device }: Hardware, { source, codeObject, optimise }: PlanOptions): Plan {
  if (codeObject) throw new InputError('--code-object is for the hip and cuda back ends');
  if (source?.language !== 'cl' && source?.language !== 'clcpp')
    throw new InputError('the opencl back end runs OpenCL source (.cl); IR and HIP run on hip');
  if (launch.symbols.length > 0) throw new InputError('OpenCL gives the host no way to set a --symbol');
  const job: OpenClJob = {
    ...commonJob(launch),
    kind: 'opencl',
    source: `${source.text}\n`,
    buildOptions: buildOptions(source, optimise),
    includes: [dirname(source.path), ...source.includes].map((folder) => resolve(folder)),
    dimensions: launch.dimensions,
    globalOffset: launch.globalOffset,
    arguments: launch.parameters.map((parameter) => openClArgument(launch, parameter)),
  };
  return {
    job,
    variables: [],
    compiler: "the runtime's compiler",
    notices: device.isGpu ? [] : [`${device.name} is not a GPU.`],
  };
}
