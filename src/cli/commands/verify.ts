import type { Command } from 'commander';

export function verifyCommand(_program: Command): void {}
