import type { Compilation } from './compilation.ts';
import type { Diagnostic } from './diagnostics.ts';

const REFUSED = /^invalid (input|output) constraint '[=+]?&?[hlqfd]' in asm/;
/** An operand such as `"=f"(x)`, up to its letter. */
const OPERAND = /([:,](?:\s|\\)*"[=+]?&?)[hlqfd](?="\s*\()/g;

/**
 * Clang refuses PTX's register classes even in code that never runs. This changes them to AMDGPU's, in every file that
 * an error leads to, and returns whether there were any.
 */
export function acceptPtxConstraints(compilation: Compilation, diagnostics: Diagnostic[]): boolean {
  if (!diagnostics.some(({ message }) => REFUSED.test(message))) return false;
  let hasChanged = false;
  for (const file of new Set(diagnostics.map(({ file }) => file).filter((name) => !name.startsWith('<')))) {
    const text = compilation.bytesOf(file);
    const changed = text.replace(OPERAND, '$1v');
    if (changed === text) continue;
    compilation.overwrite(file, 0, changed);
    hasChanged = true;
  }
  return hasChanged;
}
