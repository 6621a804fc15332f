; Without the claim, the back end works out for itself which addresses are uniform.
; Twin: false-uniform.ll
; gpudbg: --target gfx900 --block 8 --arg in=i32[8]:iota --arg out=i32[8]
; gpudbg: --check out=i32[8]:iota
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %item
  %value = load i32, ptr addrspace(1) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %value, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
