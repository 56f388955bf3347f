import type { Command } from 'commander';

export function forgetCommand(_program: Command): void {}
