import { dirname, isAbsolute, join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { type Assignment, InputError, linesOf, placeIn, type SourceText } from '../compiler/index.ts';
import { type LaunchFlags, launchOptions } from './launch-flags.ts';

const DIRECTIVE = /^\s*(?:;+|\/\/+)\s*gpudbg:/;

/** Splits at spaces. Quotes keep spaces together; there is no other shell syntax. */
function splitWords(text: string): string[] | undefined {
  const word = /(?:[^\s'"]|'[^']*'|"[^"]*")+/g;
  if (text.replace(word, '').trim() !== '') return undefined;
  return (text.match(word) ?? []).map((spelled) => spelled.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}

/** The flags in a file's `gpudbg:` comment lines. */
export function readDirectives(source: SourceText): LaunchFlags {
  const parser = new Command()
    .helpOption(false)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  for (const option of launchOptions()) parser.addOption(option);
  for (const [index, line] of source.text.includes('gpudbg:') ? linesOf(source).entries() : []) {
    const start = DIRECTIVE.exec(line)?.[0].length;
    if (start === undefined) continue;
    const fail = (message: string, word = ''): never => {
      throw new InputError(message, placeIn(source, index + 1, Math.max(start, line.indexOf(word, start)) + 1));
    };
    try {
      const { operands, unknown } = parser.parseOptions(splitWords(line.slice(start)) ?? fail('a quote is not closed'));
      if (unknown[0])
        fail(`a gpudbg: line can set only launch and simulation flags, and ${unknown[0]} is none`, unknown[0]);
      if (operands[0]) fail(`'${operands[0]}' belongs to no flag; put a value with spaces in quotes`, operands[0]);
    } catch (error) {
      if (!(error instanceof CommanderError)) throw error;
      fail(error.message.replace(/^error: /, ''));
    }
  }
  return parser.opts<LaunchFlags>();
}

/** The command line wins flag by flag, and for assignments and macros name by name. */
export function mergeFlags<Flags extends LaunchFlags>(fromFile: LaunchFlags, given: Flags, path: string): Flags {
  const both = (key: 'arg' | 'symbol' | 'check'): Assignment[] => [
    ...(fromFile[key] ?? []).map((assignment) => ({ ...assignment, directory: dirname(path) })),
    ...(given[key] ?? []),
  ];
  const macroName = (macro: string): string => /^\w+/.exec(macro)![0];
  const macros = [...(fromFile.define ?? []), ...(given.define ?? [])];
  const folders = (fromFile.include ?? []).map((folder) => (isAbsolute(folder) ? folder : join(dirname(path), folder)));
  return {
    ...fromFile,
    ...given,
    ...{ arg: both('arg'), symbol: both('symbol'), check: both('check') },
    define: [...new Map(macros.map((macro) => [macroName(macro), macro])).values()],
    include: [...(given.include ?? []), ...folders],
  };
}
