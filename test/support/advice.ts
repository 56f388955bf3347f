import { inProcess } from './in-process.js';

/** Runs the first command in a message that starts with these words, as a person who pastes it would. */
export async function follow(message, start, db, ...more) {
  const lines = [...message.matchAll(/"moss-etl ((?:[^"]|"[^" ][^"]*")+?)"(?=[ .,]|$)/gm)].map(([, line]) => line);
  const line = lines.find((text) => text.startsWith(start));
  if (!line) throw new Error(`No command starts with "${start}" in: ${message}`);
  const words = line.match(/'[^']*'|"[^"]*"|\S+/g).map((word) => word.replace(/^['"]|['"]$/g, ''));
  // A connection string is never printed, so its place is only marked.
  return inProcess([...words.map((word) => (word === 'YOUR-DATABASE' ? db : word)), ...more]);
}
