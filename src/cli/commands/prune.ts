import type { Command } from 'commander';

export function pruneCommand(_program: Command): void {}
