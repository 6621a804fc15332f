import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadInput, simulationOptions } from '../cli/input.ts';
import { packagePath } from '../compiler/index.ts';
import { simulate } from '../simulator/index.ts';
import { gpudbg, scratch, scratchFile } from './support.ts';

const KERNELS = packagePath('tests', 'fixtures', 'findings.cu');
const SLOW = { timeout: 120_000 };

async function findingsOf(kernel, flags = {}) {
  const input = await loadInput(KERNELS, { kernel, ...flags });
  return simulate(input.launch, simulationOptions(input)).findings;
}

/** A kernel, its grid, the kinds that it must have, and what the first of them must say. */
const CASES = [
  ['twoSidesOfABranch', 1, ['data-race'], /different sides of a branch/],
  ['branchesThatRejoin', 1, ['wave-race'], /only lockstep/],
  ['oneStoreManyValues', 1, ['data-race'], /one instruction/],
  ['structMember', 1, ['data-race'], /points\[1\]\.y/],
  ['compareAndSwapLoop', 4, ['benign-race'], /first guess/],
  ['volatileFlag', 2, []],
  ['volatileFlagWithoutFences', 2, ['data-race', 'data-race'], /volatile orders nothing/],
  ['volatileDataUnderANarrowFence', 2, ['data-race'], /device scope/],
  ['allFenceThenOneSignals', 6, []],
  ['signalWithoutBarrier', 6, ['data-race'], /No such release/],
  ['signalWithoutAcquire', 2, ['data-race'], /never acquired/],
  ['counterIsReset', 500, []],
  ['counterInLdsIsReset', 1, []],
  ['oneCarelessAmongMany', 500, ['data-race'], /workgroup 250 reads/],
  ['oneReadsTooLate', 500, ['data-race'], /workgroup 250 reads/],
  ['gridBarrier', 4, []],
  ['chainOfWorkgroups', 16, []],
  ['barrierBetweenWorkgroups', 2, ['data-race'], /barrier does not order two workgroups/],
  ['waitForEachOther', 2, ['deadlock'], /workgroup 1, wave 0 waits for a\[0\]/],
  ['unwrittenVariable', 1, ['uninitialized-read'], /from maybe, which/],
  ['unwrittenThroughCalls', 1, ['uninitialized-read'], /from tile\[0\]/],
  ['unwrittenThroughAtomic', 1, ['uninitialized-read'], /from tile\[0\].*stored to a\[0\]/],
  ['readThatLosesARace', 1, ['data-race'], /no barrier/],
  ['unwrittenIndex', 1, ['uninitialized-read'], /decides an address/],
  ['zeroReadOutOfBounds', 1, ['out-of-bounds'], /a\[256\]/],
  ['wavesOutOfStep', 1, ['barrier-divergence'], /same barrier/],
  ['ignoredRace', 1, []],
  ['otherKindIgnored', 1, ['data-race']],
];

describe('findings', SLOW, () => {
  test.each(CASES)('%s', async (kernel, grid, kinds, wording) => {
    const findings = await findingsOf(kernel, { grid: [grid] });
    expect(findings.map(({ kind }) => kind)).toEqual(kinds);
    if (wording) expect([findings[0].message, ...findings[0].details].join(' ')).toMatch(wording);
  });

  test('lanes that skip a barrier race with what comes after it', async () => {
    const findings = await findingsOf('atomicPastASkippedBarrier', { wave: 64 });
    expect(findings.map(({ kind }) => kind)).toEqual(['data-race', 'barrier-divergence']);
  });

  test('an endless loop with a barrier in it meets the step limit', async () => {
    expect(await findingsOf('endlessBarriers', { maxSteps: 5000 })).toMatchObject([{ kind: 'step-limit' }]);
  });

  test('names the assumed arguments that a finding depends on, and no others', async () => {
    const [{ details }] = await findingsOf('assumedOffset');
    expect(details.at(-1)).toMatch(/assumed \(--arg offset=64\)/);
  });

  test('--sarif places both sides of a race', () => {
    scratchFile('my kernels/race.cl', readFileSync(packagePath('scenarios', 'missing-barrier.cl')));
    expect(gpudbg(['run', 'my kernels/race.cl', '--sarif', 'out.sarif']).status).toBe(0);
    const { version, runs } = JSON.parse(readFileSync(join(scratch, 'out.sarif'), 'utf8'));
    const [{ ruleId, ruleIndex, level, locations, relatedLocations }] = runs[0].results;
    expect([version, ruleId, level, runs[0].tool.driver.rules[ruleIndex].id]).toEqual([
      '2.1.0',
      'data-race',
      'error',
      'data-race',
    ]);
    const place = { artifactLocation: { uri: 'my%20kernels/race.cl' }, region: { startLine: 13 } };
    expect([...locations, ...relatedLocations]).toMatchObject([
      { physicalLocation: place },
      { physicalLocation: place },
    ]);
  });
});
