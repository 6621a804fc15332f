import { beforeAll } from 'vitest';
import { buildLaunch, Elements, loadModule } from '../../compiler/index.ts';
import { simulate } from '../../simulator/index.ts';
import { scratchFile } from '../support.ts';

/** Compiles OpenCL C before the tests, and gives a function that runs one of its kernels. */
export function openClProgram(name, source) {
  const text = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define ID get_global_id(0)\n${source}`;
  let module = null;
  beforeAll(() => {
    module = loadModule({ path: scratchFile(`${name}.cl`, text), text }).module;
  }, 120_000);
  return (kernel, args, request = {}) => {
    const assignments = Object.entries(args).map(([key, value]) => ({ name: key, value: String(value) }));
    const run = simulate(buildLaunch(module, { kernel, block: [1], ...request, args: assignments }));
    const values = Object.fromEntries(run.buffers.map((buffer) => [buffer.name, new Elements(buffer).toArray()]));
    return { ...values, stdout: run.stdout, kinds: run.findings.map(({ kind }) => kind) };
  };
}

export const buffer = (type, values) =>
  `${type}[${values.length}]:${values.map((value) => (Object.is(value, -0) ? '-0' : value))}`;
export const sequence = (length, valueAt) => Array.from({ length }, (_, index) => valueAt(index));
