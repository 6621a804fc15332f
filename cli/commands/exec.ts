import type { Command } from 'commander';

export function addExecCommand(_program: Command): void {}
