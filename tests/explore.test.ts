import { describe, expect, test } from 'vitest';
import { replayCommands } from '../cli/explore/report.ts';
import { parseSchedule } from '../simulator/index.ts';
import { gpudbg, gpudbgJson, scratchFile } from './support.ts';

const SLOW = { timeout: 120_000 };

describe('explore', SLOW, () => {
  test('shows the additions that a repeated constructor loses, with schedules that replay', () => {
    const { outcomes, status } = gpudbgJson(['explore', 'shared-init-race.cu', '--runs', '60']);
    expect(status).toBe(1);
    expect(outcomes.map(({ buffers }) => buffers.total.values[0]).sort((a, b) => a - b)).toEqual([32, 64, 96, 128]);
    expect(outcomes.reduce((sum, { runs }) => sum + runs, 0)).toBe(60);
    for (const { buffers, schedule, interleaving } of outcomes) {
      const lost = 128 - buffers.total.values[0];
      expect(schedule.split(',').length).toBeLessThanOrEqual(3);
      expect(interleaving.at(-1).text).toMatch(lost > 0 ? `${lost} additions are lost` : /ends as 128$/);
      expect(gpudbgJson(['run', 'shared-init-race.cu', '--schedule', schedule]).buffers).toEqual(buffers);
    }
  });

  test('switches between workgroups, and reports the same for any number of jobs', () => {
    const [alone, shared] = ['1', '3'].map((jobs) =>
      gpudbg(['explore', 'lost-update.cl', '--runs', '300', '--jobs', jobs]),
    );
    expect(alone.stdout).toContain('count[0] is 1, not 2');
    expect(alone.stdout).toContain('1 update is lost');
    expect(shared.stdout).toBe(alone.stdout);
  });

  test('finds one outcome where spinning waves synchronise properly', () => {
    const { outcomes, status } = gpudbgJson([
      'explore',
      'spin-lock-fixed.hip',
      '--block',
      '2',
      '--grid',
      '32',
      '--runs',
      '10',
    ]);
    expect([outcomes.length, status]).toEqual([1, 0]);
  });

  test('fails without a race if the order of atomics decides the result', () => {
    const file = scratchFile('winner.cl', 'kernel void k(global int *last) { atomic_xchg(last, get_group_id(0)); }');
    const { outcomes, findings, status } = gpudbgJson([
      'explore',
      file,
      '--grid',
      '3',
      '--arg',
      'last=i32[1]',
      '--runs',
      '30',
    ]);
    expect(outcomes.map(({ buffers }) => buffers.last.values[0]).sort()).toEqual([0, 1, 2]);
    expect([findings, status]).toEqual([[], 1]);
  });

  test('leaves its own flags out of replay commands, and quotes the rest', () => {
    const { run } = replayCommands(["it's.cu", '--runs', '5', '--jobs=2', '--arg', 'a=i32[4]', '--json'], 'v1:dx1');
    expect(run).toBe(`gpudbg run 'it'\\''s.cu' --arg 'a=i32[4]' --schedule v1:dx1`);
  });

  test('refuses schedules that it cannot follow', () => {
    expect(() => parseSchedule('v2:dx1')).toThrow(/another version/);
    expect(() => parseSchedule('v1:g0w0x0')).toThrow(/'g0w0x0'/);
    const { status, stderr } = gpudbg(['run', 'false-uniform.ll', '--schedule', 'v1:g0w5x1']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('wave 5')]);
  });
});
