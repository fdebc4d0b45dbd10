// What masking adds to a prompt of 4 MiB: a dry run with it, less the same with `--allow-secrets`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../support/home.js';
import { MIB } from '../support/limits.js';
import { repeat, seededRandom } from '../support/numbers.js';
import { timed } from './timing.js';

/** A delay that a person hardly notices before a run starts. */
const TARGET_MS = 200;

function sourceLines() {
  const files = ['host/src', 'tests/e2e', 'docs'].flatMap((folder) => fs.readdirSync(path.join(ROOT, folder), { recursive: true }).map((name) => path.join(ROOT, folder, name)));
  const clean = files.filter((file) => /\.(rs|js|md)$/.test(file) && !file.includes('secrets'));
  return clean.flatMap((file) => fs.readFileSync(file, 'utf8').split('\n'));
}

/** The lines over and over, up to `bytes`, with a secret of its own in place of every `every`th. */
function textOf(lines, bytes, every) {
  const random = seededRandom(1);
  const randomToken = () => Array.from({ length: 4 }, () => random().toString(36).slice(2, 11)).join('');
  const text = [];
  for (let size = 0; size < bytes; size += Buffer.byteLength(text.at(-1)) + 1) {
    const number = text.length + 1;
    const secret = () => (random() < 0.5 ? `DB_PASSWORD=${randomToken()}` : `const client = connect('ghp_${randomToken()}');`);
    text.push(number % every === 0 ? secret() : lines[number % lines.length]);
  }
  return text.slice(0, -1).join('\n');
}

async function masking(world, { runs, quick }) {
  const lines = sourceLines();
  const cases = [["this repository's source", Infinity], ['with a secret in every 100th line', 100]];
  return repeat(cases.length, async (index) => {
    const [name, every] = cases[index];
    const input = textOf(lines, quick ? MIB / 16 : 4 * MIB, every);
    const dryRun = (...flags) => timed(world, () => world.run(['ask', '-', '--dry-run', '--json', ...flags], { input }));
    await dryRun();
    const samples = await repeat(runs, async () => {
      const [masked, plain] = [await dryRun(), await dryRun('--allow-secrets')];
      assert.equal(masked.json.steps[0].prompt === plain.json.steps[0].prompt, every === Infinity);
      return masked.wall - plain.wall;
    });
    return { name, unit: 'ms', samples, target: TARGET_MS };
  });
}

export const BENCHMARKS = {
  masking: { about: 'what masking adds to a prompt of 4 MiB', run: masking },
};
