import { expect, it } from 'vitest';
import { launchOfIr } from '../../tests/support.ts';
import { openDebugger } from './open.ts';

const KERNEL = `target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
@table = addrspace(1) global [2 x [4 x i32]] zeroinitializer
define amdgpu_kernel void @k(ptr addrspace(1) %0) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr i32, ptr addrspace(1) %0, i32 %t
  store i32 %t, ptr addrspace(1) %to
  %cell = getelementptr i32, ptr addrspace(1) @table, i32 %t
  store i32 %t, ptr addrspace(1) %cell
  ret void
}`;

it.each([
  ['0', 7],
  ['table', 9],
])('opens at the write of an element of %s', async (buffer, line) => {
  let text = '';
  const output = { write: (more) => (text += more) };
  const launch = launchOfIr(KERNEL, { block: [8], args: { 0: 'i32[8]' } });
  const outcome = await openDebugger(launch, {}, { batch: true, atWriteOf: { buffer, index: 6 }, output });
  expect(text).toContain(`= 6 was written at test.ll:${line} by work-item 6`);
  expect(outcome).toEqual({ findings: [], hadBadCommand: false });
});
