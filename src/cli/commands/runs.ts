import type { Command } from 'commander';

export function runsCommand(_program: Command): void {}
