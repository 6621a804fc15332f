import { CommanderError } from 'commander';
import { InputError, type InputPlace, ToolError } from '../compiler/index.ts';
import { coloursFor, printable } from './terminal.ts';

export const EXIT_STATUS = { clean: 0, found: 1, badInput: 2, missingTool: 3, bug: 70 } as const;
const EXCERPT_WIDTH = 140;

function excerpt({ text, column }: InputPlace): string {
  if (!text?.trim()) return '';
  const start = Math.max(0, (column ?? 1) - EXCERPT_WIDTH + 40);
  const shown = (part: string): string => printable(part).replaceAll('\t', ' ');
  const caret = column ? `  ${' '.repeat(shown(text.slice(start, column - 1)).length)}^\n` : '';
  return `  ${shown(text.slice(start, start + EXCERPT_WIDTH))}\n${caret}`;
}

/** Prints why a command failed, and returns its exit status. */
export function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT_STATUS.clean : EXIT_STATUS.badInput;
  const { red, bold } = coloursFor(process.stderr);
  const message = printable(error instanceof Error ? error.message : String(error));
  if (error instanceof InputError || error instanceof ToolError) {
    const place = error instanceof InputError ? error.place : undefined;
    const where = place ? printable([place.file, place.line, place.column].filter(Boolean).join(':')) : 'gpudbg';
    process.stderr.write(`${bold(where)}: ${red('error')}: ${message}\n${place ? excerpt(place) : ''}`);
    return error instanceof InputError ? EXIT_STATUS.badInput : EXIT_STATUS.missingTool;
  }
  const trace =
    process.env.GPUDBG_TRACE && error instanceof Error ? error.stack : 'Set GPUDBG_TRACE=1 for the details to report.';
  process.stderr.write(`gpudbg: ${red('internal error')}: ${message}\nThis is a bug in gpudbg. ${trace}\n`);
  return EXIT_STATUS.bug;
}
