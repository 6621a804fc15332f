import { resolve } from 'node:path';
import type { SourceText } from '../files.ts';
import { chooseTarget, type TargetChoice } from '../targets.ts';
import { cached } from './cache.ts';
import { chooseClang } from './choose-clang.ts';
import type { Clang, ClangJob, ClangResult } from './clang.ts';
import { compileError, crashError } from './diagnostics.ts';
import { scanIncludes } from './includes.ts';
import { isOpenCl, type SourceLanguage } from './languages.ts';
import { asOperand, type CompileOptions, headersDirectory, IR_OUTPUT_ARGS, sourceArgs } from './options.ts';

export interface CompiledIr {
  text: string;
  /** The compiler's name, for reports. */
  compiler: string;
  /** What clang printed. */
  warnings: string;
  choice: TargetChoice;
}

/** The user's files are keyed by content, and so a new header that hides another counts; the rest go by their stamps. */
function runCached(clang: Clang, job: ClangJob, userDirectories: string[] = []): ClangResult {
  const contents = [...scanIncludes(job.overlay, userDirectories)].map(([path, data]) => [
    path,
    typeof data === 'string' ? data : Buffer.from(data).toString('latin1'),
  ]);

  return cached([clang.identity, process.cwd(), job.args, contents], () => {
    const result = clang.run(job);
    // A failure names no real file, so it is not kept.
    return { value: { ...result, files: [] }, files: result.outcome === 'done' ? result.files : [''] };
  });
}

/** Device IR for a source file. `source.text` is what is compiled; the path need not exist. */
export function compileToIr(source: SourceText, language: SourceLanguage, options: CompileOptions = {}): CompiledIr {
  const { clang = chooseClang(), include = [] } = options;
  const choice = chooseTarget(options, undefined, language === 'cuda' ? 'gfx1100' : 'gfx90a');
  const job: ClangJob = {
    args: [...sourceArgs(clang, language, choice, options), asOperand(source.path)],
    overlay: new Map([[resolve(source.path), source.text]]),
    includeDirectories: [...(isOpenCl(language) ? [] : [headersDirectory()]), ...include],
  };
  let result = runCached(clang, job, include);
  if (result.outcome === 'failed' && !isOpenCl(language)) {
    // nvcc and hipcc include much of the standard library unasked. That is slow, so it is done only where it helps.
    result = runCached(clang, { ...job, args: ['-DGPUDBG_STANDARD_HEADERS=1', ...job.args] }, include);
  }
  if (result.outcome === 'crashed') throw crashError(clang, source.path, result);
  if (result.outcome === 'failed') throw compileError(source.path, result.diagnostics);
  return { text: result.output, compiler: clang.name, warnings: result.diagnostics, choice };
}

/** Bitcode as text, unchanged but for what clang upgrades in old files. */
export function disassemble(path: string, bitcode: Uint8Array, clang = chooseClang()): string {
  const args = [...IR_OUTPUT_ARGS, '-disable-llvm-passes', '-Wno-override-module', '-x', 'ir', asOperand(path)];
  const result = runCached(clang, { args, overlay: new Map([[resolve(path), bitcode]]), includeDirectories: [] });
  if (result.outcome === 'crashed') throw crashError(clang, path, result);
  if (result.outcome === 'failed') throw compileError(path, result.diagnostics);
  return result.output;
}
