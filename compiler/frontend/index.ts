export * from './block-literals.ts';
export { chooseClang } from './choose-clang.ts';
export type { Clang } from './clang.ts';
export { compileToIr } from './compile.ts';
export * from './device-symbols.ts';
export { compileError, parseDiagnostics } from './diagnostics.ts';
export { embeddedClang } from './embedded-clang.ts';
export { isOpenCl, LANGUAGES, type Language, languageOf } from './languages.ts';
export * from './load-module.ts';
export {
  type CompileOptions,
  headersDirectory,
  lenientArgs,
  type OptimizationLevel,
  SHARED_INIT_MODES,
  type SharedInit,
} from './options.ts';
export { sourceTypeName } from './source-types.ts';
export { findSystemClang, OLDEST_CLANG } from './system-clang.ts';
