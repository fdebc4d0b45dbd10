// What the local model costs, on labelled texts of a usual length.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findings } from '../support/any-role.js';
import { FOUR_ROLES } from '../support/four-roles.js';
import { ROOT } from '../support/home.js';
import { withModel } from '../support/model.js';
import { repeat } from '../support/numbers.js';
import { usage } from '../support/process.js';
import { ANSWER_MS, rest, siteMs, timed } from './timing.js';

const PLAN_SITES = { research: 'kimi', analyze: 'gemini', verify: 'qwen', synthesize: 'chatgpt' };
const PANEL_SITES = ['gemini', 'chatgpt', 'claude', 'qwen'];
const FINDINGS_EACH = 5;
const SLOW_ANSWER_MS = 10_000;
/** Neighbouring panels have one writer. */
const STRIDE = 11;

const labelled = (name) => fs.readFileSync(path.join(ROOT, `tests/labelled/${name}.jsonl`), 'utf8').trim().split('\n').map((line) => JSON.parse(line));
const afterLastAnswer = ({ ended, received }) => ended - Math.max(...received.map(({ endedAt }) => endedAt));
const overSlowest = ({ wall, received }) => wall / Math.max(...received.map(siteMs));

/** Samples a command after one round that is not counted. */
async function sample(world, home, runs, script, args) {
  const results = await repeat(runs + 1, async (round) => {
    script(round);
    await rest(4);
    const result = await timed(world, () => home.run([...args, '--json']));
    assert.equal(result.json.result.compared_by, 'meaning');
    return result;
  });
  return results.slice(1);
}

async function meaning(world, { runs }) {
  const home = withModel(world.newHome());
  const plans = labelled('plans-tuning');
  const scriptPlan = (round) => Object.entries(PLAN_SITES).forEach(([step, site]) => world.site(site).reply(plans[round % plans.length][step]));
  const planned = await sample(world, home, runs, scriptPlan, ['run', FOUR_ROLES]);

  // Ten places, in each of which two perspectives have a finding.
  const pairs = labelled('cases-tuning').filter(({ kind, id }) => kind === 'match' && id.startsWith('a'));
  const scriptPanel = (ms) => (round) => PANEL_SITES.forEach((site, seat) => {
    const start = (round * 2 + Math.floor(seat / 2)) * FINDINGS_EACH;
    const own = Array.from({ length: FINDINGS_EACH }, (_, at) => ({ severity: 'risk', ...pairs[(start + at) % pairs.length][seat % 2 ? 'first' : 'second'] }));
    world.site(site).reply({ text: findings('Some things need to change.', own), ms });
  });
  const wholePanels = labelled('panels-tuning');
  const scriptWholePanel = (round) => Object.values(wholePanels[(round * STRIDE) % wholePanels.length].reviews).forEach((review, seat) => {
    const own = review.map(({ location, detail }) => ({ severity: 'risk', location, detail }));
    world.site(PANEL_SITES[seat]).reply({ text: findings('Some things need to change.', own), ms: ANSWER_MS });
  });
  const convene = (script, times = runs) => sample(world, home, times, script, ['panel', 'export const add = (a, b) => a + b;', '--no-chair']);
  const usualPanels = await convene(scriptWholePanel, runs * 4);
  const [panels, slowPanels] = [await convene(scriptPanel(ANSWER_MS)), await convene(scriptPanel(SLOW_ANSWER_MS))];

  const { peakMiB, residentMiB } = usage(await home.hostPid());
  return [
    { name: 'a plan, from its last answer to the exit', unit: 'ms', samples: planned.map(afterLastAnswer) },
    { name: 'a labelled panel, the same', unit: 'ms', samples: usualPanels.map(afterLastAnswer) },
    { name: '  its wall time over its slowest member', unit: '×', samples: usualPanels.map(overSlowest), target: 1.5 },
    { name: 'a panel with 20 findings in hard pairs, the same', unit: 'ms', samples: panels.map(afterLastAnswer) },
    { name: '  its wall time over its slowest member', unit: '×', samples: panels.map(overSlowest), target: 1.5 },
    { name: `  the same when an answer takes ${SLOW_ANSWER_MS / 1000} s`, unit: '×', samples: slowPanels.map(overSlowest) },
    { name: "the host's peak memory", unit: 'MiB', samples: [peakMiB] },
    { name: '  and afterwards', unit: 'MiB', samples: [residentMiB] },
  ];
}

export const BENCHMARKS = {
  meaning: { about: 'a four-role plan and a panel with the local model installed, host warm', run: meaning },
};
