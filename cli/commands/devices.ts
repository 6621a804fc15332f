import type { Command } from 'commander';

export function addDevicesCommand(_program: Command): void {}
