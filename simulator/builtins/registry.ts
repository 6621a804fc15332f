import type { Builtin } from './builtin.ts';
import { findIntrinsic } from './intrinsics.ts';
import { findLibraryFunction } from './libraries.ts';
import { findOcklFunction } from './ockl/ockl.ts';

export const findBuiltin = (name: string): Builtin | undefined =>
  findIntrinsic(name) ?? findOcklFunction(name) ?? findLibraryFunction(name);
