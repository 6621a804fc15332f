import type { Command } from 'commander';

export function addCompileCommand(_program: Command): void {}
