// gpudbg: --block 32 --arg done=i32[1]
#define PTX(text, ...) ({ unsigned out; asm(text : "=r"(out) : __VA_ARGS__); out; })
#define APPROXIMATE(name, x) ({ float out; asm(name ".f32 %0, %1;" : "=f"(out) : "f"(x)); out; })

__global__ void check(int *done) {
  const unsigned lane = threadIdx.x, word = 0x8badf00d + lane * 0x01020305, other = ~word * 7;
  assert(PTX("mov.u32 %0, %%laneid;") == lane && PTX("mov.u32 %0, %%lanemask_lt;") == __lanemask_lt());
  assert(PTX("mov.u32 %0, %%lanemask_ge;") == ~0u << lane && PTX("mov.u32 %0, %%lanemask_gt;") == __lanemask_gt());
  assert(PTX("bfe.u32 %0, %1, %2, 8;", "r"(word), "r"(lane)) == (word >> lane & 255));
  assert(PTX("bfe.u32 %0, %1, 0, 32;", "r"(word)) == word && PTX("bfe.u32 %0, %1, 40, 4;", "r"(word)) == 0);
  assert(PTX("bfi.b32 %0, %1, %2, %3, 5;", "r"(other), "r"(word), "r"(lane)) == __bitinsert_u32(word, other, lane, 5));
  assert(PTX("bfind.u32 %0, %1;", "r"(lane)) == 31 - __clz(lane));
  assert(PTX("prmt.b32 %0, %1, %2, 0x7250;", "r"(word), "r"(other)) == __byte_perm(word, other, 0x7250));
  assert(PTX("prmt.b32 %0, %1, 0, 0x0198;", "r"(0x7f80)) == 0x807f00ff);
  assert(PTX("lop3.b32 %0, %1, %2, %3, %4;", "r"(word), "r"(other), "r"(lane), "n"((0xf0 & ~0xcc) | 0xaa)) ==
         ((word & ~other) | lane));
  assert(PTX("shf.l.wrap.b32 %0, %1, %2, %3;", "r"(word), "r"(other), "r"(2 * lane)) == __funnelshift_l(word, other, 2 * lane));
  assert(PTX("shf.r.clamp.b32 %0, %1, %2, %3;", "r"(word), "r"(other), "r"(2 * lane)) == __funnelshift_rc(word, other, 2 * lane));
  unsigned sum = 3;
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"(other));
  assert(sum == 3 + __vsadu4(word, other));
  assert(APPROXIMATE("ex2.approx", -130.0f) > 0 && APPROXIMATE("ex2.approx.ftz", -130.0f) == 0);
  assert(APPROXIMATE("rcp.approx", 4.0f) == 0.25f && APPROXIMATE("tanh.approx", 0.5f) == tanhf(0.5f));
  // What is not modelled matters only if it is reached.
  if (*done < 0) asm volatile("prefetch.global.L2 [%0];" ::"l"(done));
  __syncthreads();
  atomicAdd(done, 1);
}
