import { join } from 'node:path';
import { expect, it } from 'vitest';
import { surveyRuntime } from '../hw-bridge/index.ts';
import { describeWith, gpudbg, gpudbgJson, scratch, scratchFile } from './support.ts';

const { devices } = await surveyRuntime('opencl');
const pocl = devices.findIndex(({ architecture, isGpu }) => /pocl/i.test(architecture) && !isGpu);
const ON_POCL = ['--device', String(pocl)];

describeWith('the addon and PoCL', pocl >= 0, 'the opencl back end', () => {
  it('agrees with the simulator on every kind of argument, from the file and from a record', () => {
    scratchFile('a folder é/bias.h', '#define BIAS 3\n');
    const file = scratchFile(
      'a folder é/all.cl',
      `// gpudbg: --grid 2,2 --block 8,2 --global-offset 16,0 --repeat 2 -D STEP=2 --arg data=i32[64]:iota --arg same=&data
       // gpudbg: --arg roots=f32[64] --arg scratch=local[64] --arg 'pair={2, 0.5}' --arg 'v={1,2,3}' --arg none=null
       #include "bias.h"
       typedef struct { char count; float scale; } Pair;
       kernel void k(global int *data, global int *same, global float *roots, local int *scratch, Pair pair, int3 v, global int *none) {
         int t = get_local_id(0) + 8 * get_local_id(1), i = get_global_id(0) - 16 + 16 * get_global_id(1);
         scratch[t] = same[i];
         barrier(CLK_LOCAL_MEM_FENCE);
         data[i] = scratch[15 - t] * STEP + BIAS + pair.count + v.z + (none == 0) + get_work_dim();
         roots[i] = sqrt(same[i] * pair.scale);
         if (i == 5) printf("data[%d] = %d\\n", i, data[i]);
       }`,
    );
    const report = gpudbgJson(['compare', file, '--on', 'sim,opencl', ...ON_POCL]);
    expect(report).toMatchObject({
      equal: true,
      status: 0,
      runs: [{ backend: 'sim' }, { backend: 'opencl', origin: 'measured' }],
    });
    expect(report.runs[1].stdout).toMatch(/^(data\[5\] = \d+\n){2}$/);
    expect(report.runs[1].buffers.data.values[0]).toBe(33);

    const record = join(scratch, 'all.json');
    gpudbg(['run', file, '--record', record]);
    expect(gpudbgJson(['compare', record, '--on', 'opencl', ...ON_POCL])).toMatchObject({
      equal: true,
      runs: [{ backend: 'opencl' }, { record }],
    });
  });

  const poke = scratchFile(
    'poke.cl',
    `// gpudbg: --block 1 --arg out=i32[4]
     kernel void k(global volatile int *out, int at) { while (at == 0 && out[0] == 0); out[at] = 1; }`,
  );

  it('sees a write before the start of a buffer', () => {
    const { findings, status } = gpudbgJson(['run', poke, '--on', 'opencl', ...ON_POCL, '--arg', 'at=-2']);
    expect({ findings, status }).toMatchObject({
      status: 1,
      findings: [{ kind: 'out-of-bounds', message: expect.stringContaining('out[-2]') }],
    });
  });

  it.each([
    ['never ends', ['--arg', 'at=0', '--deadline', '2'], /no answer after 2 s/],
    ['writes through null', ['--arg', 'at=1', '--arg', 'out=null'], /crashed \(SIGSEGV\) while running the kernel/],
  ])('survives a kernel that %s', (_, flags, message) => {
    expect(gpudbg(['run', poke, '--on', 'opencl', ...ON_POCL, ...flags])).toMatchObject({
      status: 3,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  it('refuses IR', () => {
    expect(gpudbg(['run', 'as0.ll', '--on', 'opencl'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/runs OpenCL source/),
    });
  });
});
