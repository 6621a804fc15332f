import { defineConfig } from 'vitest/config';

// The time-out only catches hangs: tests that start clang are slow on a small or busy machine.
export default defineConfig({ test: { testTimeout: 180_000, hookTimeout: 180_000, maxWorkers: '100%' } });
