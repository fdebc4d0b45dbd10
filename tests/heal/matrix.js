// `./x heal`: every site under many seeded redesigns. Fails on any wrong answer, or under 95% of exact ones.
import { parseArgs } from 'node:util';
import { PROVIDERS, World } from '../support/index.js';
import { askRedesigned } from './redesign.js';

const USAGE = `usage: ./x heal [--sites a,b] [--seeds 25] [--from 1] [--pause MS] [--at-once 4]
  --pause  how long the pause in mid-answer lasts (default 20000)`;

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: { sites: text(PROVIDERS.join()), seeds: text('25'), from: text('1'), pause: text('20000'), 'at-once': text('4'), help: { type: 'boolean' } },
});
if (values.help) {
  console.log(USAGE);
  process.exit(0);
}

const seeds = Array.from({ length: Number(values.seeds) }, (_, index) => Number(values.from) + index);
const waiting = values.sites.split(',');
const results = [];
const world = await new World().start();
world.home.write('state/config.toml', 'max_parallel = 8');

async function work() {
  for (let site = waiting.shift(); site; site = waiting.shift()) {
    for (const seed of seeds) {
      const outcome = await askRedesigned(world, site, seed, Number(values.pause));
      results.push(outcome);
      if (outcome.result !== 'exact') console.log(`${site}/${outcome.layout} seed ${seed}: ${outcome.result}: ${outcome.why}`);
    }
  }
}

try {
  await Promise.all(Array.from({ length: Number(values['at-once']) }, work));
} finally {
  await world.close();
}

function tally(rows) {
  const count = (result) => rows.filter((row) => row.result === result).length;
  return { runs: rows.length, exact: count('exact'), healed: rows.filter((row) => row.step.healed).length, failed: count('failed'), wrong: count('wrong') };
}
const total = tally(results);
const bySite = values.sites.split(',').map((site) => [site, tally(results.filter((row) => row.site === site))]);
console.table({ ...Object.fromEntries(bySite), total });
process.exitCode = total.wrong > 0 || total.exact < 0.95 * total.runs ? 1 : 0;
