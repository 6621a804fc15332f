// Rewrites expected.json by running each random program under lli, once for each work-item.
// Usage: node tests/differential/update-expected.js [LLI]     (default: lli-22)
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { digest } from './digest.js';
import { asKernel, randomProgram, SEEDS, WORK_ITEMS } from './random-program.js';

const asHostProgram = ({ helper, body }, base) => `${helper}
define void @item(ptr %out, i32 %base, i32 %id) {
${body}
}
@results = global [${WORK_ITEMS} x i64] zeroinitializer
declare i64 @write(i32, ptr, i64)
define i32 @main() {
${Array.from({ length: WORK_ITEMS }, (_, id) => `  call void @item(ptr @results, i32 ${base}, i32 ${id})`).join('\n')}
  call i64 @write(i32 1, ptr @results, i64 ${8 * WORK_ITEMS})
  ret i32 0
}`;

const expected = SEEDS.map((seed) => {
  const program = randomProgram(seed);
  const output = execFileSync(process.argv[2] ?? 'lli-22', ['-O0', '-'], { input: asHostProgram(program, seed) });
  return [seed, `${digest(asKernel(program))} ${digest(output)}`];
});
writeFileSync(new URL('expected.json', import.meta.url), `${JSON.stringify(Object.fromEntries(expected), null, 1)}\n`);
