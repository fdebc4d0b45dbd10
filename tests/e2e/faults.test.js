// Each fault of the table on one layout, taking the layouts in turn. `./x faults` runs every fault on every layout.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testBySite } from '../support/by-site.js';
import { LAYOUTS, PROVIDERS, useWorld } from '../support/index.js';
import { READING } from './faults/reading.js';
import { SENDING } from './faults/sending.js';
import { STATE } from './faults/state.js';
import { Trial, WHOLE_TABLE, keepsPartial } from './faults/trial.js';

const world = useWorld({ reset: false, config: 'max_parallel = 8' });
const named = (list, { site, layout }) => list.includes(site) || list.includes(`${site}/${layout}`);

const cases = [...READING, ...SENDING, ...STATE].flatMap((fault, row) => {
  const layouts = LAYOUTS.filter((each) => (!fault.only || named(fault.only, each)) && !named(fault.not ?? [], each));
  const chosen = WHOLE_TABLE ? layouts : [layouts[row % layouts.length]];
  return chosen.map((each) => ({ ...each, name: fault.name, run: (site) => new Trial(world, site).check(fault) }));
});
assert.deepEqual(new Set(cases.map(({ site }) => site)), new Set(PROVIDERS));

const matching = new RegExp(process.env.FAULTS_MATCHING ?? '');
testBySite('faults', world, cases.filter(({ site, layout, name }) => matching.test(`${site}/${layout}: ${name}`)));

test('Chrome quits halfway through a reply', async () => {
  const site = world.site('deepseek');
  await site.reset();
  const run = (trial) => trial.askAndInterrupt(() => world.chrome.kill());
  await new Trial(world, site).check({ run, expect: 'browser_lost', then: keepsPartial });
});
