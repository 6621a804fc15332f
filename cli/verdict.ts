import type { Finding, FindingKind } from '../compiler/index.ts';
import type { LaunchFlags } from './launch-flags.ts';

export interface Verdict {
  passed: boolean;
  expected: FindingKind[];
  /** Expected, but not found. */
  missing: FindingKind[];
}

/** Applies `--expect` and `--fail-on`. */
export function judge(findings: Finding[], { expect: expected = [], failOn }: LaunchFlags): Verdict {
  const fails = ({ kind, severity }: Finding): boolean =>
    !expected.includes(kind) && (severity === 'error' || severity === failOn);
  const missing = expected.filter((kind) => !findings.some((finding) => finding.kind === kind));
  return { passed: missing.length === 0 && !findings.some(fails), expected, missing };
}
