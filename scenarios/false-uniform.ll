; An address that depends on the work-item is marked uniform, so all lanes load the first element.
; This is the fault of as1.ll at its smallest.
; Twin: false-uniform-fixed.ll
; gpudbg: --target gfx900 --block 8 --arg in=i32[8]:iota --arg out=i32[8]
; gpudbg: --expect false-uniform
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %item, !amdgpu.uniform !0, !amdgpu.noclobber !0
  %value = load i32, ptr addrspace(1) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %value, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

!0 = !{}
