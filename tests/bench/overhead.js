// Our wall time over the sites' own time on the critical path, both from the same run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { PROVIDERS } from '../sites/index.js';
import { FOUR_ANSWERS, FOUR_ROLES, scriptFourRoles } from '../support/four-roles.js';
import { ARBITER, WITH_JUDGE, ruling } from '../support/judge.js';
import { repeat } from '../support/numbers.js';
import { ANSWER_MS, criticalMs, ourShare, pauseBetweenSamples, timed } from './timing.js';

const PROMPT = 'Name one fact about the sea.';
/** Each on the site that its role prefers, named so that a peer can run the plan too. */
const FOUR_STEPS = JSON.parse(fs.readFileSync(FOUR_ROLES, 'utf8')).subtasks.map((step, index) => ({ ...step, primary: Object.keys(FOUR_ANSWERS)[index] }));
export const stepOn = (provider) => ({ id: provider, primary: provider, prompt: PROMPT });

const writePlan = (home, steps) => home.write('plan.json', { subtasks: steps });
const runPlan = (home, steps) => home.run(['run', writePlan(home, steps), '--strict', '--json']);
const ask = (home, [{ primary }]) => home.ask(primary, PROMPT);

function runPeer(home, steps, command) {
  const single = steps.length === 1 && { PROVIDER: steps[0].primary, PROMPT };
  const env = { CDP_HOST: '127.0.0.1', CDP_PORT: new URL(home.env.TABCOUNCIL_CDP).port, PLAN: writePlan(home, steps), ...single };
  return home.run(['-c', command], { program: 'sh', env, cwd: process.cwd(), timeout: 0 });
}

/** Takes `runs` samples of each plan in `plans`: warm, after one round that is not counted, or else each from nothing. */
async function sample(world, { plans, cold, runs, command }) {
  const newHome = (env) => world.newHome({ config: 'max_parallel = 8', env: { ...WITH_JUDGE, ...env } });
  const warmHome = newHome();
  const once = async (steps) => {
    const home = cold ? newHome(world.emptyCache()) : warmHome;
    await pauseBetweenSamples(steps.length);
    const result = await timed(world, () => command(home, steps));
    if (cold) await home.close().then(() => world.closeTabs());
    return Object.assign(result, { ratio: result.wall / criticalMs(steps, result.received) });
  };
  if (!cold) await repeat(plans.length, (index) => once(plans[index]));
  const results = await repeat(runs * plans.length, (index) => once(plans[index % plans.length]));
  await warmHome.close().then(() => world.closeTabs());
  return results;
}

function printedAnswer({ stdout, received }) {
  const lastWords = received.at(-1).answer.split(' ').slice(-4).join(' ');
  assert.ok(stdout.includes(lastWords), `the peer did not print the last answer:\n${stdout}`);
}

const compare = ({ about, target, wallTarget, plans, cold, command = runPlan }) => ({
  about,
  async run(world, { runs, peer, quick }) {
    for (const name of PROVIDERS) world.site(name).reply({ ms: ANSWER_MS }).when(ARBITER, { text: ruling(), ms: ANSWER_MS });
    if (plans[0] === FOUR_STEPS) scriptFourRoles(world, ANSWER_MS);
    const work = { plans: quick ? plans.slice(0, 2) : plans, cold, runs };
    const ours = await sample(world, { ...work, command });
    const rows = [
      { name: "wall time over the sites' time", unit: '×', samples: ours.map(({ ratio }) => ratio), target, split: ours.map(ourShare) },
      { name: 'wall time', unit: 'ms', samples: ours.map(({ wall }) => wall), target: wallTarget },
    ];
    if (plans.length > 1) {
      rows.push(...work.plans.map(([{ primary }]) => ({ name: `  ${primary}`, unit: '×', samples: ours.filter(({ received }) => received[0].site === primary).map(({ ratio }) => ratio) })));
    }
    if (!peer) return rows;
    const theirs = await sample(world, { ...work, command: (home, steps) => runPeer(home, steps, peer) });
    theirs.forEach(printedAnswer);
    return [...rows, { name: "the peer's wall time over the sites' time", unit: '×', samples: theirs.map(({ ratio }) => ratio) }];
  },
});

export const BENCHMARKS = {
  ask: compare({ about: 'one prompt, host warm, on each site in turn', target: 1.1, plans: PROVIDERS.map((name) => [stepOn(name)]), command: ask }),
  plan: compare({ about: 'the four-role plan and its judge, host warm', target: 1.15, plans: [FOUR_STEPS] }),
  cold: compare({ about: 'the same with an empty home, no compiled plugins, no host and no tabs', target: 1.15, wallTarget: 12_000, plans: [FOUR_STEPS], cold: true }),
  eight: compare({ about: 'eight sites at once and then the judge, host warm', target: 1.5, plans: [PROVIDERS.map(stepOn)] }),
};
