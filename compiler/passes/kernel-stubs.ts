import { kernelsOf } from '../analysis/kernels.ts';
import { chainOf, nodeField, textField } from '../ir/metadata.ts';
import { instructionsOf, type Module } from '../ir/model.ts';

/**
 * Since clang 21 an OpenCL kernel is a stub that calls its body, which is then inlined. This makes the debug info say
 * that the body is the kernel, so that no call stack shows it twice.
 */
export function hideKernelStubs(module: Module): void {
  for (const kernel of kernelsOf(module)) {
    const bodyName = `__clang_ocl_kern_imp_${kernel.name}`;
    const stub = kernel.metadata.get('dbg');
    if (!stub || !module.source.text.includes(bodyName)) continue;
    const chains = instructionsOf(kernel).map(({ metadata }) => chainOf(metadata.get('dbg'), 'inlinedAt'));
    const inBody = chains.flatMap((chain) => chain.at(-2) ?? []);
    const body = chainOf(nodeField(inBody[0], 'scope'), 'scope').find(({ tag }) => tag === 'DISubprogram');
    if (!body || textField(body, 'linkageName') !== bodyName) continue;
    for (const chain of chains) if (chain.length === 1) chain[0]!.fields.set('scope', body);
    for (const location of inBody) location.fields.delete('inlinedAt');
    for (const block of kernel.blocks)
      block.instructions = block.instructions.filter(({ debug }) => nodeField(debug?.variable, 'scope') !== stub);
    kernel.metadata = new Map([...kernel.metadata, ['dbg', body]]);
  }
}
