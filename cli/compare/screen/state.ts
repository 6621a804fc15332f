import type { Comparison } from '../comparison.ts';

export interface ScreenState {
  /** Positions in the comparison's `buffers` and `finished`. */
  buffer: number;
  run: number;
  element: number;
  /** The first line shown of the full report, while that is open. */
  reportLine?: number;
}

export interface Surroundings {
  comparison: Comparison;
  pageRows: number;
  reportRows: number;
}

export interface Binding {
  /** As the key line shows it; absent for one that it leaves out. */
  help?: string;
  /** As readline names them, or the character typed. */
  keys: string[];
  apply: 'quit' | 'debug' | ((state: ScreenState, around: Surroundings) => ScreenState);
}

const clamp = (value: number, count: number): number => Math.max(0, Math.min(count - 1, value));

export function initialState({ buffers, outcomes }: Comparison): ScreenState {
  const buffer = Math.max(
    0,
    buffers.findIndex(({ count }) => count > 0),
  );
  return { buffer, run: Math.max(0, outcomes.indexOf('B')), element: Math.max(0, buffers[buffer]?.first ?? 0) };
}

const scroll =
  (distance: (pageRows: number) => number) =>
  (state: ScreenState, { comparison, pageRows, reportRows }: Surroundings): ScreenState =>
    state.reportLine === undefined
      ? { ...state, element: clamp(state.element + distance(pageRows), comparison.buffers[state.buffer]?.length ?? 0) }
      : { ...state, reportLine: clamp(state.reportLine + distance(pageRows), reportRows - pageRows + 1) };

const jump =
  (direction: 1 | -1) =>
  (state: ScreenState, { comparison }: Surroundings): ScreenState => {
    const mask = comparison.buffers[state.buffer]?.mask ?? new Uint8Array(0);
    const found = direction > 0 ? mask.indexOf(1, state.element + 1) : mask.subarray(0, state.element).lastIndexOf(1);
    return found < 0 ? state : { ...state, element: found };
  };

const chooseRun =
  (step: number) =>
  (state: ScreenState, { comparison }: Surroundings): ScreenState => ({
    ...state,
    run: clamp(state.run + step, comparison.finished.length),
  });

function nextBuffer(state: ScreenState, { comparison: { buffers } }: Surroundings): ScreenState {
  const buffer = (state.buffer + 1) % Math.max(1, buffers.length);
  return { ...state, buffer, element: Math.max(0, buffers[buffer]?.first ?? 0) };
}

export const BINDINGS: Binding[] = [
  { help: '↑↓ element', keys: ['up', 'k'], apply: scroll(() => -1) },
  { keys: ['down', 'j'], apply: scroll(() => 1) },
  { keys: ['pageup'], apply: scroll((rows) => -rows) },
  { keys: ['pagedown', 'space'], apply: scroll((rows) => rows) },
  { keys: ['home', 'g'], apply: scroll(() => Number.NEGATIVE_INFINITY) },
  { keys: ['end', 'G'], apply: scroll(() => Number.POSITIVE_INFINITY) },
  { help: '←→ run', keys: ['left', 'h'], apply: chooseRun(-1) },
  { keys: ['right', 'l'], apply: chooseRun(1) },
  { help: 'n/p difference', keys: ['n'], apply: jump(1) },
  { keys: ['p'], apply: jump(-1) },
  { help: 'tab buffer', keys: ['tab'], apply: nextBuffer },
  { help: 'd debug write', keys: ['d', 'return', 'enter'], apply: 'debug' },
  {
    help: 'r report',
    keys: ['r', '?'],
    apply: (state) => ({ ...state, reportLine: state.reportLine === undefined ? 0 : undefined }),
  },
  { help: 'q quit', keys: ['q', 'escape', '\x03', '\x04'], apply: 'quit' },
];
