import type { Reporter, TestModule } from 'vitest/node';

const REASON = /\(skipped: (.*)\)$/;

/** Says why tests were skipped, which the default reporter leaves out. The reason ends their suite's name. */
export default class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const counts = new Map<string, number>();
    for (const suite of modules.flatMap((module) => [...module.children.allSuites()])) {
      const reason = REASON.exec(suite.name)?.[1];
      if (reason) counts.set(reason, (counts.get(reason) ?? 0) + [...suite.children.allTests()].length);
    }
    if (counts.size === 0) return;
    const lines = [...counts].map(([reason, count]) => `${String(count).padStart(6)}  ${reason}\n`);
    process.stdout.write(`Skipped tests, and why:\n${lines.join('')}\n`);
  }
}
