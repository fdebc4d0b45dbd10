// Input that is past each limit, and a way to give it to the binary with its memory capped.
import fs from 'node:fs';
import { BINARY } from './home.js';

export const MIB = 1 << 20;

/**
 * Runs a shell command that ends in a call of `tabcouncil`, with `--json` and at most 1 GiB of data.
 * @param {import('./home.js').Home} home
 * @param {string} command
 */
export function capped(home, command) {
  const script = `ulimit -d ${MIB}; ${command.replace('tabcouncil', '"$0"')} --json`;
  return home.run(['-c', script, BINARY], { program: 'bash' });
}

/**
 * @param {import('./home.js').Home} home
 * @returns {[string, RegExp][]} commands that use the files, each with the limit that it must name
 */
export function writeOversized(home) {
  for (const name of ['huge.txt', 'huge.wasm']) fs.truncateSync(home.write(name, 'a'.repeat(MIB)), 1024 * MIB);
  home.write('steps.json', { subtasks: Array.from({ length: 1001 }, (_, id) => ({ id, prompt: 'p' })) });
  home.write('deep.json', '['.repeat(4 * MIB));
  for (const name of 'abcde') home.write(`parts/${name}.txt`, 'a'.repeat(MIB));
  return [
    ['tabcouncil run steps.json', /1000 steps/],
    ['tabcouncil run deep.json', /64 levels/],
    ['tabcouncil run huge.txt', /8 MiB/],
    ['yes | tabcouncil run -', /8 MiB/],
    ['yes | tabcouncil ask -', /4 MiB/],
    ['tabcouncil ask Hello --file huge.txt', /4 MiB/],
    ['tabcouncil ask Hello --file parts', /4 MiB/],
    ['tabcouncil plugin add huge.wasm', /64 MiB/],
  ];
}
