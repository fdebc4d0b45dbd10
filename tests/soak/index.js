// `./x soak`: many mixed runs from many callers, while sites, plugins, tabs, Chrome and the host fail around them.
import { parseArgs } from 'node:util';
import { PROVIDERS } from '../sites/index.js';
import { repeat, seededRandom } from '../support/numbers.js';
import { World } from '../support/world.js';
import { audit } from './audit.js';
import { Chaos } from './chaos.js';
import { replyTo, startJob } from './jobs.js';

const USAGE = 'usage: ./x soak [--runs 1000] [--callers 20] [--seed 1] [--minutes 60]';
const DEFAULTS = { runs: 1000, callers: 20, seed: 1, minutes: 60 };

function readArguments() {
  try {
    const options = Object.fromEntries(Object.entries(DEFAULTS).map(([name, value]) => [name, { type: 'string', default: String(value) }]));
    const entries = Object.entries(parseArgs({ options }).values).map(([name, value]) => [name, Number(value)]);
    if (entries.every(([, value]) => Number.isInteger(value) && value > 0)) return Object.fromEntries(entries);
    throw new Error('each option takes a whole number from 1 up');
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    return process.exit(1);
  }
}

async function soak(world, { runs, callers, seed }) {
  for (const name of PROVIDERS) world.site(name).reply((prompt) => replyTo(name, prompt, seed));
  const chaos = new Chaos(world, runs, seededRandom(seed));
  const started = Date.now();
  let finished = 0;
  const jobs = await repeat(runs, async (number) => {
    const job = await startJob(world.home, number, seed);
    if (++finished % Math.ceil(runs / 20) === 0) console.error(`${finished} of ${runs} runs, ${Math.round((Date.now() - started) / 1000)} s`);
    await chaos.after(finished);
    return job;
  }, callers);
  await chaos.end();
  console.log(`${runs} runs from ${callers} callers in ${Math.round((Date.now() - started) / 1000)} s, seed ${seed}`);
  return audit(world, jobs, chaos);
}

const settings = readArguments();
const world = new World();
const outOfTime = new Promise((resolve) => {
  setTimeout(resolve, settings.minutes * 60_000, [`not finished after ${settings.minutes} minutes`]).unref();
});
try {
  const problems = await Promise.race([soak(await world.start({ config: `max_parallel = 8\nchain = ${JSON.stringify(PROVIDERS)}` }), settings), outOfTime]);
  console.log(problems.length > 0 ? `\nFAILED\n${problems.join('\n')}` : '\npassed');
  process.exitCode = problems.length > 0 ? 1 : 0;
} finally {
  await world.close();
}
process.exit();
