import type { Builtin } from './builtin.ts';
import { findIntrinsic } from './intrinsics.ts';
import { findLibraryFunction } from './libraries.ts';

export const findBuiltin = (name: string): Builtin | undefined => findIntrinsic(name) ?? findLibraryFunction(name);
