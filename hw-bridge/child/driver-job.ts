import type { Driver } from '../addon.ts';
import { type Announce, type DriverJob, type JobResult, type JobValue, KERNEL_STAGE } from './protocol.ts';

export async function runDriverJob(driver: Driver, job: DriverJob, announce: Announce): Promise<JobResult> {
  await announce('loading the kernel');
  driver.load(job.image);

  await announce('copying the buffers to the device');
  const addresses = job.buffers.map((bytes) => {
    const address = driver.allocate(bytes.length);
    driver.write(address, bytes);
    return address;
  });
  const link = ({ bytes, pointers }: JobValue): Uint8Array => {
    const linked = new Uint8Array(bytes);
    const view = new DataView(linked.buffer);
    for (const { at, buffer, offset } of pointers) view.setBigUint64(at, addresses[buffer]! + BigInt(offset), true);
    return linked;
  };
  const symbols = job.symbols.map(({ name, value }) => {
    const symbol = driver.symbol(name);
    if (value && !symbol) throw new Error(`the module has no variable ${name} that the host can see`);
    if (!symbol?.bytes) return null;
    if (value && value.bytes.length !== symbol.bytes)
      throw new Error(`${name} has ${symbol.bytes} bytes on the device, not ${value.bytes.length}`);
    if (value) driver.write(symbol.address, link(value));
    return { ...symbol, before: driver.read(symbol.address, symbol.bytes) };
  });

  await announce(KERNEL_STAGE);
  const args = job.arguments.map(link);
  let kernelMs = 0;
  for (let count = 0; count < job.repeat; count++)
    kernelMs += driver.launch(job.kernel, job.grid, job.block, job.dynamicLdsBytes, args);

  await announce('copying the buffers back');
  return {
    buffers: job.buffers.map(({ length }, index) => driver.read(addresses[index]!, length)),
    symbols: symbols.map(
      (symbol) => symbol && { before: symbol.before, after: driver.read(symbol.address, symbol.bytes) },
    ),
    kernelMs,
  };
}
