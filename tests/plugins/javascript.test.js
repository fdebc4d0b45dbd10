// `./x js-plugin` builds the component and runs this. It is too slow to compile for CI.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { ROOT, useWorld } from '../support/index.js';

const world = useWorld();

test('a provider written in JavaScript chooses a model and gets an answer', async () => {
  const component = path.join(ROOT, 'examples/plugins/javascript/deepseek-js.wasm');
  const added = await world.run(['plugin', 'add', component, '--yes'], { timeout: 1_200_000 });
  assert.equal(added.status, 0, added.stderr);

  const site = world.site('deepseek').reply('From **JavaScript**.');
  const { step } = await world.ask('deepseek-js', 'Hello', ['--tier', 'strongest', '--no-heal']);
  assert.deepEqual([step.answer, step.trust], ['From **JavaScript**.', 'FULL'], JSON.stringify(step.attempts));
  assert.equal(site.received[0].effort, 'DeepThink');
});
