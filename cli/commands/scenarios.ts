import type { Command } from 'commander';

export function addScenariosCommand(_program: Command): void {}
