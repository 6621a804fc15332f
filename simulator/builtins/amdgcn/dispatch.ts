import type { Node } from '../../lanes/nodes.ts';
import { launchPointer } from '../../lower/kernel-arguments.ts';
import type { Lowering } from '../../lower/lowering.ts';
import { barrier, waveBarrier } from '../../lower/synchronisation.ts';
import { APERTURE, CONTROL } from '../../machine/memory-map.ts';
import { readWord } from '../../wasm/instructions.ts';
import { type Builtin, type Builtins, noEffect, pure, withPrefix } from '../builtin.ts';

export const workItemId = ({ b }: Lowering, axis: number): Node =>
  b.state(`item ${axis}`, 'i32', true, () => readWord(CONTROL.itemRows + 4 * axis));
export const workgroupId = ({ b }: Lowering, axis: number): Node => b.word(CONTROL.groupId + 4 * axis);

const alongAxes = (name: string, read: (l: Lowering, axis: number) => Node): Builtins =>
  Object.fromEntries(
    [...'xyz'].map((letter, axis): [string, Builtin] => [`${name}.${letter}`, (l) => [l.defined(read(l, axis))]]),
  );
const inAperture = (aperture: number): Builtin =>
  pure(({ b }, _, pointer) => b.op('eq', b.op('shr_u', pointer!, 32), aperture));

/** Who a wave is, what it was launched with, and how it waits. */
export const DISPATCH: Builtins = withPrefix('llvm.amdgcn.', {
  ...alongAxes('workitem.id', workItemId),
  ...alongAxes('workgroup.id', workgroupId),
  wavefrontsize: (l) => [l.defined(l.b.i32(l.waveSize))],
  'dispatch.ptr': (l) => [launchPointer(l, 'dispatchPacket')],
  'kernarg.segment.ptr': (l) => [launchPointer(l, 'arguments')],
  'implicitarg.ptr': (l) => [launchPointer(l, 'arguments', l.program.hiddenArgumentsOffset)],
  'is.shared': inAperture(APERTURE.lds),
  'is.private': inAperture(APERTURE.private),
  's.barrier': (l) => void barrier(l),
  'wave.barrier': (l) => void waveBarrier(l),
  endpgm: (l) => void l.suspend({}, (call) => call.machine.endWave()),
  's.waitcnt': noEffect,
  's.sleep': noEffect,
});
