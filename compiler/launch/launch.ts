import type { Dim3, KernelParameter } from '../analysis/kernels.ts';
import type { LdsLayout, LdsVariable } from '../analysis/lds-layout.ts';
import type { GlobalVariable, IrFunction, Module } from '../ir/model.ts';
import type { Target, WaveSize } from '../targets.ts';
import type { LaunchBuffer } from './buffers.ts';

/** A pointer inside a value's bytes, which each back end fills in with an address of its own. */
export interface PointerField {
  /** Where the pointer lies in the bytes. */
  at: number;
  bits: number;
  target: { buffer: LaunchBuffer } | { lds: LdsVariable };
  offset: number;
}

export interface EncodedValue {
  bytes: Uint8Array;
  pointers: PointerField[];
}

export interface SymbolSetting extends EncodedValue {
  variable: GlobalVariable;
  /** How the user's value typed the bytes, if it did. */
  type?: LaunchBuffer['type'];
}

/** Everything about one kernel launch. Every back end takes this. */
export interface Launch {
  module: Module;
  kernel: IrFunction;
  target: Target;
  waveSize: WaveSize;
  /** In workgroups. */
  grid: Dim3;
  block: Dim3;
  /** What OpenCL's `get_work_dim` and `get_global_offset` give. */
  dimensions: number;
  globalOffset: Dim3;
  dynamicLdsBytes: number;
  lds: LdsLayout;
  parameters: KernelParameter[];
  /** The explicit kernel arguments. */
  arguments: EncodedValue;
  buffers: LaunchBuffer[];
  symbols: SymbolSetting[];
  repeat: number;
  /** What the user did not give, as flags that can be pasted. */
  assumptions: string[];
  notices: string[];
}

/** `NAME=VALUE`, with the directory that its file names are relative to. */
export interface Assignment {
  name: string;
  value: string;
  directory?: string;
}

/** The launch flags. Of two assignments to one parameter or symbol, the later wins. */
export interface LaunchRequest {
  kernel?: string;
  grid?: number[];
  block?: number[];
  globalOffset?: number[];
  dynamicLds?: number;
  args?: Assignment[];
  symbols?: Assignment[];
  repeat?: number;
  target?: string;
  wave?: WaveSize;
  /** Whether large buffers are filled on demand. Only `profile --sample` can run such a launch. */
  deferBuffers?: boolean;
}

export const volumeOf = ([x, y, z]: Dim3): number => x * y * z;

/** The position of the `index`th point of a box, x first. */
export const pointAt = ([x, y]: Dim3, index: number): Dim3 => [
  index % x,
  Math.floor(index / x) % y,
  Math.floor(index / (x * y)),
];

export const indexOfPoint = ([width, height]: Dim3, [x, y, z]: Dim3): number => x + width * (y + height * z);

export const toDim3 = (values: number[], rest: number): Dim3 => [
  values[0] ?? rest,
  values[1] ?? rest,
  values[2] ?? rest,
];
