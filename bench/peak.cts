// Loaded into each measured process, to hand its peak memory in KiB to the benchmark.
import fs = require('node:fs');

process.on('exit', () => fs.writeSync(3, String(process.resourceUsage().maxRSS)));
