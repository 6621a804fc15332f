import { plainName } from '../../compiler/index.ts';
import { type Builtin, type Builtins, lookUp } from './builtin.ts';
import { findLlvmMaths, findOcml, findOpenClMaths } from './maths/libraries.ts';
import { OPENCL_ATOMICS } from './opencl/atomics.ts';
import { OPENCL_WORK_ITEMS } from './opencl/work-items.ts';
import { findPrinting } from './printf/index.ts';

/** OpenCL's overloaded functions, by their names in the source. */
const OPENCL: Builtins[] = [OPENCL_WORK_ITEMS, OPENCL_ATOMICS];

const findOpenCl = (name: string): Builtin | undefined => lookUp(OPENCL, name) ?? findOpenClMaths(name);

export function findLibraryFunction(symbol: string): Builtin | undefined {
  const found = findPrinting(symbol) ?? findOcml(symbol) ?? findLlvmMaths(symbol);
  return found ?? (/^_Z\d/.test(symbol) ? findOpenCl(plainName(symbol)) : undefined);
}
