import type { Command } from 'commander';

export function automatedCommand(_program: Command): void {}
