import { plainName } from '../../compiler/index.ts';
import { type Builtin, type Builtins, lookUp } from './builtin.ts';
import { OPENCL_WORK_ITEMS } from './opencl/work-items.ts';

/** OpenCL's overloaded functions, by their names in the source. */
const OPENCL: Builtins[] = [OPENCL_WORK_ITEMS];

export function findLibraryFunction(name: string): Builtin | undefined {
  return name.startsWith('_Z') ? lookUp(OPENCL, plainName(name)) : undefined;
}
