import type { Command } from 'commander';

export function scheduleCommand(_program: Command): void {}
