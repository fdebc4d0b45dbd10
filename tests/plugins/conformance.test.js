// `./x conformance`: `plugin test` on every layout, under every breakage, and on the llama.cpp web UI with a real model.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startLlama } from '../apps/index.js';
import { testBySite } from '../support/by-site.js';
import { BREAKAGES, namesTheBreakage, obey, runTest } from '../support/conformance.js';
import { LAYOUTS, OPT_IN_LAYOUTS, useWorld } from '../support/index.js';

const world = useWorld({ reset: false });
const EVERY_LAYOUT = [...LAYOUTS, ...OPT_IN_LAYOUTS];
const READING = ['multi_line_prompt', 'answer', 'code', 'table', 'formula', 'follow_up', 'stop'];

async function passes(site, mustPass) {
  const { failed, checks, summary } = await runTest(world.home, site.name);
  assert.deepEqual([...failed, ...mustPass.filter((name) => checks[name].result === 'skip')], [], summary);
  assert.deepEqual(site.touched, []);
}

const firstLayout = (site) => EVERY_LAYOUT.find((each) => each.site === site).layout;

testBySite('plugin test', world, [
  ...EVERY_LAYOUT.flatMap((each) => [
    { ...each, name: 'an obedient model', run: (site) => passes(obey(site), READING) },
    { ...each, name: 'a model that only echoes', run: (site) => passes(site.reply((prompt) => `You said: ${prompt}`), []) },
  ]),
  ...BREAKAGES.map((each) => ({ ...each, name: `breakage: ${each.name}`, layout: firstLayout(each.site), run: (site) => namesTheBreakage(world, site, each) })),
]);

test('the llama.cpp web UI', async (t) => {
  const llama = await startLlama({ maxTokens: 300 });
  t.after(() => llama.stop());
  const home = world.newHome();
  home.write('state/plugins/llama.wasm', fs.readFileSync(process.env.LLAMA_PLUGIN));
  home.write('state/plugins/llama.toml', `url = "${llama.url}"\n`);
  const { failed, checks, summary } = await runTest(home, 'llama');
  console.log(summary);
  assert.deepEqual([failed, checks.answer.result, checks.follow_up.result], [[], 'pass', 'pass']);
});
