import { CROSS_LANE } from './amdgcn/cross-lane.ts';
import { DISPATCH } from './amdgcn/dispatch.ts';
import { type Builtin, type Builtins, lookUp } from './builtin.ts';
import { LLVM_CONTROL } from './llvm/control.ts';
import { LLVM_FLOATS } from './llvm/floats.ts';
import { LLVM_INTEGERS } from './llvm/integers.ts';

/** Intrinsics are listed without their type suffixes. */
const TABLES: Builtins[] = [LLVM_CONTROL, LLVM_INTEGERS, LLVM_FLOATS, DISPATCH, CROSS_LANE];
const TYPE_SUFFIX = /\.(v\d+)?(i\d+|b?f\d+|p\d+\w*|s[l_]\w+|a\d+\w+)$/;

export function findIntrinsic(name: string): Builtin | undefined {
  return lookUp(TABLES, name) ?? (TYPE_SUFFIX.test(name) ? findIntrinsic(name.replace(TYPE_SUFFIX, '')) : undefined);
}
