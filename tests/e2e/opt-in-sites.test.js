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
  assert.match((await home.run(['plugin', 'list'])).stdout, /grok\.wasm hides a newer built-in grok: it was built for an earlier/);
});

test('each has the controls that are on record', async () => {
  const [grok, perplexity] = OPT_IN_SITES.map((name) => world.site(name));
  const asked = await Promise.all([
    world.ask('grok', 'Why?', ['--model', 'expert', '--temporary']),
    world.ask('perplexity', 'Why?', ['--with', 'research', '--with', 'search']),
  ]);
  assert.deepEqual(asked.map(({ attempt }) => attempt.outcome), ['answered', 'answered'], asked.map(({ stderr }) => stderr).join(''));
  assert.deepEqual([grok.received[0].model, grok.received[0].temporary, grok.options.model], ['Expert', true, 'Auto']);
  assert.deepEqual([perplexity.received[0].modes, perplexity.touched], [['research'], []]);

  await grok.set({ ignoresTemporary: true });
  assert.deepEqual([(await world.ask('grok', 'Why?', ['--temporary'])).attempt.outcome, grok.received.length], ['model_unavailable', 1]);
});

test('neither is taken to be signed in, and a guest of Grok is told to sign in', async () => {
  await world.site('grok').set({ guest: true });
  const { json } = await world.run(['smoke', ...OPT_IN_SITES, '--json']);
  assert.deepEqual(json.sites.map(({ state }) => state), ['unknown', 'unknown']);
  const { attempt } = await world.ask('grok', 'Why?');
  assert.deepEqual([attempt.outcome, world.site('grok').touched], ['signed_out', []]);
});
