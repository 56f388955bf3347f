#!/usr/bin/env node
import { loadBundle } from './bundle.js';

await loadBundle().runProgram(process.argv.slice(2));
