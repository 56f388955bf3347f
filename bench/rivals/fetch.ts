// One request to the explorer, as its page would make it.
const response = await fetch(process.argv[2]);
process.stdout.write(await response.text());
process.exitCode = response.ok ? 0 : 1;

export {};
