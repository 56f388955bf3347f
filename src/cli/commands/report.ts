import type { Command } from 'commander';

export function reportCommand(_program: Command): void {}
