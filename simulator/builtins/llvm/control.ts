import { reportTrap } from '../../checks/program-faults.ts';
import { type Builtin, type Builtins, noEffect, withPrefix } from '../builtin.ts';

const firstArgument: Builtin = (_, { args }) => args[0];
const trap: Builtin = (l) => void l.suspend({}, (call) => reportTrap(call, 'The kernel trapped.'));

/** Intrinsics that steer execution or only inform the optimiser. */
export const LLVM_CONTROL: Builtins = withPrefix('llvm.', {
  trap,
  ubsantrap: trap,
  expect: firstArgument,
  'expect.with.probability': firstArgument,
  assume: noEffect,
  donothing: noEffect,
  sideeffect: noEffect,
  'lifetime.start': noEffect,
  'lifetime.end': noEffect,
  'experimental.noalias.scope.decl': noEffect,
});
