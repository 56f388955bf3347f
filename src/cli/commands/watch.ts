import type { Command } from 'commander';

export function watchCommand(_program: Command): void {}
