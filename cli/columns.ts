import { printable, textWidth, wrapText } from './terminal.ts';

const LEAST_LAST_WIDTH = 40;

/** Rows with their columns lined up. The last column wraps. */
export function formatColumns(rows: string[][], indent = '  '): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).slice(0, -1).map((_, column) => Math.max(...cells.map((row) => row[column]!.length)));
  return cells.flatMap((row) => {
    const start = indent + widths.map((width, column) => (width ? row[column]!.padEnd(width + 2) : '')).join('');
    const lines = wrapText(row.at(-1)!, '', Math.max(LEAST_LAST_WIDTH, textWidth() - start.length));
    return lines.map((line, index) => ((index === 0 ? start : ' '.repeat(start.length)) + line).trimEnd());
  });
}
