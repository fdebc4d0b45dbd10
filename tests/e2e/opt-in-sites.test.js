// Grok and Perplexity are built in, and get nothing until the person chooses them.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { OPT_IN_SITES, ROOT, useWorld } from '../support/index.js';

const world = useWorld();
const PLAN = JSON.stringify({ subtasks: [{ id: 'a', primary: 'grok', prompt: 'Why?' }] });

test('no default names them, and a plan reaches one outside `chain` only if it was installed', async () => {
  for (const command of [['ask', 'Why?'], ['council', 'Why?', '--all']]) {
    const { status, stdout } = await world.run([...command, '--dry-run']);
    assert.equal(status, 0);
    assert.doesNotMatch(stdout, /grok|perplexity/);
  }
  const home = world.newHome({ config: 'chain = ["deepseek"]' });
  assert.equal((await home.step(['run', PLAN])).step.provider_used, 'deepseek');
  assert.deepEqual(OPT_IN_SITES.flatMap((name) => world.site(name).loads), []);

  assert.equal((await home.run(['plugin', 'add', path.join(ROOT, 'tests/fixtures/plugins/grok-example-1.0.0.wasm')])).status, 0);
  const { step } = await home.step(['run', PLAN]);
  assert.deepEqual([step.answer, step.trust], [world.site('grok').received[0].answer, 'FULL']);
});

test('neither is taken to be signed in, and a guest of Grok is told to sign in', async () => {
  await world.site('grok').set({ guest: true });
  const { json } = await world.run(['smoke', ...OPT_IN_SITES, '--json']);
  assert.deepEqual(json.sites.map(({ state }) => state), ['unknown', 'unknown']);
  const { attempt } = await world.ask('grok', 'Why?');
  assert.deepEqual([attempt.outcome, world.site('grok').touched], ['signed_out', []]);
});
