import type { Command } from 'commander';

export function addDebugCommand(_program: Command): void {}
