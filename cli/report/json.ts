import { type Element, Elements, functionName, type Launch, type Run, type RunBuffer } from '../../compiler/index.ts';

/** JSON has no 64-bit integers and no non-finite numbers. */
const jsonElement = (value: Element): number | string =>
  typeof value === 'bigint' || !Number.isFinite(value) ? String(value) : value;

export const jsonBuffers = (buffers: RunBuffer[]): Record<string, unknown> =>
  Object.fromEntries(
    buffers.map((buffer) => [
      buffer.name,
      { type: buffer.type, values: new Elements(buffer).toArray().map(jsonElement) },
    ]),
  );

export function jsonReport(launch: Launch, run: Run, printed: RunBuffer[]): Record<string, unknown> {
  const { kernel, target, waveSize, grid, block, lds, assumptions, notices } = launch;
  return {
    ...{
      version: 1,
      kernel: functionName(kernel),
      backend: run.backend,
      target: target.name,
      wave: waveSize,
      grid,
      block,
    },
    ...{ assumptions, notices, buffers: jsonBuffers(printed), stdout: run.stdout, findings: run.findings },
    lds: { bytes: lds.bytes, variables: lds.variables.map(({ name, offset, bytes }) => ({ name, offset, bytes })) },
    ...{ timing: run.timing, stats: run.stats },
  };
}
