import type { Command } from 'commander';

export function errorsCommand(_program: Command): void {}
