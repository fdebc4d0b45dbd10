// `./x bench`: measures the binary against the stand-in sites. Each benchmark gets a browser and a home of its own.
import fs from 'node:fs';
import os from 'node:os';
import { parseArgs } from 'node:util';
import { BINARY } from '../support/home.js';
import { World } from '../support/world.js';
import * as features from './features.js';
import * as growth from './growth.js';
import * as limits from './limits.js';
import * as live from './live.js';
import * as masking from './masking.js';
import * as overhead from './overhead.js';
import { printRow } from './report.js';
import * as resources from './resources.js';
import * as reuse from './reuse.js';

const BENCHMARKS = { ...overhead.BENCHMARKS, ...live.BENCHMARKS, ...features.BENCHMARKS, ...masking.BENCHMARKS, ...resources.BENCHMARKS, ...growth.BENCHMARKS, ...limits.BENCHMARKS, ...reuse.BENCHMARKS };
const USAGE = `usage: ./x bench [NAME]... [--runs N] [--quick] [--peer COMMAND] [--out FILE]

  --runs N        samples of each figure (default 5)
  --quick         tiny sizes: shows that the benchmarks work, and measures nothing of use
  --peer COMMAND  also time this shell command on ask, plan, cold and eight. It gets CDP_HOST, CDP_PORT and PLAN
                  (a plan file), and for ask also PROVIDER and PROMPT. It must print the last answer.
  --out FILE      also write every sample as JSON

${Object.entries(BENCHMARKS).map(([name, { about }]) => `  ${name.padEnd(14)}  ${about}`).join('\n')}`;

function readArguments() {
  const options = { runs: { type: 'string' }, quick: { type: 'boolean' }, peer: { type: 'string' }, out: { type: 'string' }, help: { type: 'boolean' } };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const runs = Number(values.runs ?? (values.quick ? 1 : 5));
    const unknown = positionals.find((name) => !Object.hasOwn(BENCHMARKS, name));
    if (unknown) throw new Error(`there is no benchmark named ${unknown}`);
    if (!Number.isInteger(runs) || runs < 1) throw new Error('--runs takes a whole number from 1 up');
    return { ...values, runs, names: positionals.length > 0 ? positionals : Object.keys(BENCHMARKS) };
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    return process.exit(1);
  }
}

async function measure(name, settings) {
  const world = new World();
  try {
    await world.start();
    return await BENCHMARKS[name].run(world, settings);
  } finally {
    await world.close();
  }
}

const settings = readArguments();
if (settings.help) {
  console.log(USAGE);
  process.exit(0);
}
const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${Math.round(os.totalmem() / 2 ** 30)} GiB`;
console.log(`${BINARY} on stand-in sites; ${machine}; load ${os.loadavg()[0].toFixed(1)}\nEach figure is a median, then its range.`);
const results = {};
for (const name of settings.names) {
  console.log(`\n${name}: ${BENCHMARKS[name].about}`);
  try {
    results[name] = await measure(name, settings);
    results[name].forEach(printRow);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
}
if (settings.out) fs.writeFileSync(settings.out, JSON.stringify({ machine, results }, null, 2));
