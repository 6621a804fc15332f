import type { Colours } from '../../terminal.ts';
import { type ComparedBuffer, type Comparison, formatCell } from '../comparison.ts';
import { alignColumns, cellDiffers, type DifferenceMap, mapLegend, oneLine, paintCells, runTable } from '../wording.ts';
import type { ScreenState } from './state.ts';

const LONGEST_LABEL = 20;

/** The start of a window of `size` that keeps `selected` near its middle. */
const windowStart = (selected: number, size: number, count: number): number =>
  Math.max(0, Math.min(count - size, selected - Math.floor(size / 2)));

export function runsPanel(comparison: Comparison, { run }: ScreenState, height: number, colours: Colours): string[] {
  const [heading, ...rows] = runTable(comparison, colours);
  const selected = comparison.runs.indexOf(comparison.finished[run]!);
  const start = windowStart(selected, height - 1, rows.length);
  return [
    `  ${heading}`,
    ...rows.map((row, index) => `${index === selected ? '>' : ' '} ${row}`).slice(start, start + height - 1),
  ];
}

/** Only the rows and the runs that fit are formatted. */
export function valuesPanel(
  comparison: Comparison,
  state: ScreenState,
  width: number,
  height: number,
  colours: Colours,
): string[] {
  const { dim, red, inverse, bold } = colours;
  const { finished } = comparison;
  const buffer = comparison.buffers[state.buffer]!;
  const top = windowStart(state.element, height - 1, buffer.length);
  const indices = Array.from({ length: Math.min(height - 1, buffer.length) }, (_, row) => top + row);
  const longest = Math.max(4, Math.min(LONGEST_LABEL, Math.floor((width - String(buffer.length).length - 8) / 2)));
  const shortLabel = (label: string): string => (label.length > longest ? `…${label.slice(1 - longest)}` : label);
  const table = (runs: number[]): string[][] =>
    alignColumns(
      [
        ['', ...runs.map((run) => shortLabel(oneLine(finished[run]!.label)))],
        ...indices.map((index) => [`[${index}]`, ...runs.map((run) => formatCell(buffer, run, index))]),
      ],
      'padStart',
    );
  // The first run stays, as the one that the others are measured against.
  const shown = (count: number): number[] => {
    const start = 1 + windowStart(state.run - 1, count - 1, finished.length - 1);
    return [0, ...Array.from({ length: count - 1 }, (_, column) => start + column)];
  };
  let count = Math.min(finished.length, Math.floor(width / 4));
  while (count > 2 && table(shown(count))[0]!.join('  ').length + 2 > width) count--;
  const runs = shown(Math.max(2, count));
  const [[corner, ...labels] = [], ...rows] = table(runs);
  return [
    `  ${[corner, ...labels.map((label, column) => (runs[column] === state.run ? bold : dim)(label))].join('  ')}`,
    ...rows.map(([label, ...cells], row) => {
      const index = indices[row]!;
      const painted = cells.map((cell, column) => {
        const text = cellDiffers(comparison, buffer, runs[column]!, index) ? red(cell) : cell;
        return index === state.element && runs[column] === state.run ? inverse(text) : text;
      });
      return `${index === state.element ? '>' : ' '}${buffer.mask[index] ? red('*') : ' '}${[dim(label!), ...painted].join('  ')}`;
    }),
  ];
}

export function mapPanel(
  buffer: ComparedBuffer,
  map: DifferenceMap,
  { element }: ScreenState,
  width: number,
  colours: Colours,
): string[] {
  const selected = Math.floor(element / map.elementsPerCell);
  const labelWidth = String(buffer.length).length + 2;
  const rows = Array.from({ length: Math.ceil(map.cells.length / width) }, (_, row) => {
    const [cells, at] = [map.cells.slice(row * width, (row + 1) * width), selected - row * width];
    const painted =
      at >= 0 && at < cells.length
        ? paintCells(cells.slice(0, at), colours) +
          colours.inverse(cells[at]!) +
          paintCells(cells.slice(at + 1), colours)
        : paintCells(cells, colours);
    return `${colours.dim(`[${row * width * map.elementsPerCell}]`.padStart(labelWidth))} ${painted}`;
  });
  return [colours.dim(mapLegend(map)), ...rows];
}
