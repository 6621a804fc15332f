import { InputError } from '../../../compiler/index.ts';
import { acrossLanes, listedValues, nameOfCell, racingOffsets, readCells } from '../../../simulator/index.ts';
import { type Area, type Content, cut, firstShown, shown } from './pane.tsx';

const WIDEST_CELL = 24;

/** Long names tend to differ at their ends, so the middle goes. */
function abridge(name: string, width: number): string {
  const half = Math.floor((width - 1) / 2);
  return name.length <= width ? name : `${name.slice(0, half)}…${name.slice(-half)}`;
}

export function variablesPane({ controller: { session, view }, colours, width, height }: Area): Content {
  const values = listedValues(session);
  const selected = Math.min(view.variable, values.length - 1);
  const changed = values.map(({ name, text }) => view.earlierValues.size > 0 && view.earlierValues.get(name) !== text);
  const isSelecting = view.pane === 'variables' || view.pane === 'lanes';
  const inSight = isSelecting ? selected : changed.includes(true) ? changed.lastIndexOf(true) : values.length - 1;
  const first = isSelecting ? firstShown(inSight, values.length, height) : Math.max(0, inSight + 1 - height);
  const lines = values.map(({ name, text }, index) => {
    const label = abridge(name, Math.max(width / 2, width - 4 - text.length));
    const line = cut(
      shown(`${isSelecting && index === selected ? '›' : changed[index] ? '*' : ' '}${label} = ${text}`),
      width,
    );
    return isSelecting && index === selected
      ? colours.inverse(line)
      : text.startsWith('<')
        ? colours.dim(line)
        : changed[index]
          ? colours.yellow(line)
          : line;
  });
  const note = values.length > height ? `${first + 1}-${first + height} of ${values.length}` : undefined;
  return { title: 'Variables', note, lines: lines.slice(first) };
}

const columnsFor = (cellWidth: number, width: number): number =>
  [32, 16, 8, 4, 2].find((count) => count * cellWidth <= width) ?? 1;
const terse = (text: string): string => cut(shown(text).replaceAll('<unwritten>', '?'), WIDEST_CELL);

/** A message in place of what cannot be read just now. */
function orReason(title: string, content: () => Content): Content {
  try {
    return content();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { title, lines: [shown(error.message)] };
  }
}

export function lanesPane({ controller: { session, view }, colours, width, height }: Area): Content {
  const text = view.spread ?? listedValues(session).findLast((value) => !value.text.startsWith('<'))?.name;
  if (!text) return { title: 'Lanes', lines: ['v spreads an expression across all lanes of the wave.'] };
  return orReason('Lanes', () => {
    const values = acrossLanes(session, text);
    const { lane } = session.cursor.item;
    const texts = values.map((value) => (value.isActive ? terse(value.text) : `(${terse(value.text)})`));
    const cellWidth = Math.max(...texts.map(({ length }) => length)) + 2;
    const columns = Math.min(16, columnsFor(cellWidth, width - 3));
    const cells = texts.map((cell, index) => {
      const padded = (index === lane ? `›${cell}` : cell).padStart(cellWidth);
      return index === lane
        ? colours.bold(colours.cyan(padded))
        : values[index]!.isActive
          ? padded
          : colours.dim(padded);
    });
    const rows = Array.from(
      { length: Math.ceil(cells.length / columns) },
      (_, row) =>
        colours.dim(`${String(row * columns).padStart(2)}:`) + cells.slice(row * columns, (row + 1) * columns).join(''),
    );
    const note = shown(text) + (values.some(({ isActive }) => !isActive) ? '  (inactive)' : '');
    return { title: 'Lanes', note, lines: rows.slice(firstShown(Math.floor(lane / columns), rows.length, height)) };
  });
}

export function memoryPane({ controller, colours, width, height }: Area): Content {
  const { session, view, measures } = controller;
  const range = view.memory;
  if (!range) return { title: 'Memory', lines: ['The kernel has no buffers and no LDS.'] };
  return orReason('Memory', () => {
    const { allocation, index, count } = range;
    const widthOf = (first: number, most: number): number =>
      Math.max(3, ...readCells(session, range, first, most).map(({ text }) => terse(text).length)) + 2;
    const labelWidth = (readCells(session, range, Math.max(0, count - 1), 1)[0]?.name.length ?? 0) + 1;
    const layOut = (cellWidth: number): [columns: number, first: number] => {
      const fitting = columnsFor(cellWidth, width - labelWidth);
      const columns = range.rowLength && range.rowLength * cellWidth <= width - labelWidth ? range.rowLength : fitting;
      return [columns, columns * firstShown(Math.floor(index / columns), Math.ceil(count / columns), height)];
    };
    const guess = layOut(widthOf(index, 1));
    const cellWidth = widthOf(guess[1], guess[0] * height);
    const [columns, first] = layOut(cellWidth);
    measures.memoryColumns = columns;
    const [written, racing] = [view.writes.offsets.get(allocation), racingOffsets(session, allocation)];
    const cells = readCells(session, range, first, columns * height);
    const painted = cells.map(({ text, offset, isUnwritten }, position) => {
      const races = Array.from({ length: range.element.bytes }).some((_, byte) => racing.has(offset + byte));
      const mark = races ? '!' : written?.has(offset) ? '*' : ' ';
      const isSelected = view.pane === 'memory' && first + position === index;
      const cell = `${isSelected ? '›' : ''}${terse(text)}${mark}`.padStart(cellWidth);
      return (
        isSelected
          ? colours.inverse
          : mark === '!'
            ? colours.red
            : mark === '*'
              ? colours.yellow
              : isUnwritten
                ? colours.dim
                : String
      )(cell);
    });
    const lines = Array.from(
      { length: Math.ceil(cells.length / columns) },
      (_, row) =>
        colours.dim(shown(cells[row * columns]!.name).padEnd(labelWidth)) +
        painted.slice(row * columns, (row + 1) * columns).join(''),
    );
    const name = view.pane === 'memory' ? nameOfCell(session, range) : allocation.name;
    return {
      title: 'Memory',
      note: `${shown(name)}${allocation.kind === 'lds' ? ' in LDS' : ''}  ? unwritten  * new  ! race`,
      lines,
    };
  });
}
