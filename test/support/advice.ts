import { cli } from './cli.js';

/** Runs the first command in a message that starts with these words, as a person who pastes it would. */
export async function follow(message, start, db, ...more) {
  const commands = [...message.matchAll(/"moss-etl ((?:[^"]|"[^" ][^"]*")+?)"(?=[ .,]|$)/gm)].map(
    ([, command]) => command,
  );
  const command = commands.find((text) => text.startsWith(start));
  if (!command) throw new Error(`No command starts with "${start}" in: ${message}`);
  const words = command.match(/'[^']*'|"[^"]*"|\S+/g).map((word) => word.replace(/^['"]|['"]$/g, ''));
  // A connection string is never printed, so its place is only marked.
  return cli([...words.map((word) => (word === 'YOUR-DATABASE' ? db : word)), ...more]);
}
