// A fix reaches work that is under way.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, test } from 'node:test';
import { guest } from '../support/guests.js';
import { ROOT, useWorld } from '../support/index.js';
import { swapDuringPlans } from '../support/swaps.js';

const world = useWorld();
const ANSWER = 'First **point**.\n\nSecond point, and the last.';
const ASK = ['ask', 'Two points, please', '--provider', 'deepseek', '--only', '--no-heal', '--json'];
const FIXES = {
  'deepseek.toml': async () => fs.readFileSync(path.join(ROOT, 'examples/plugins/files/deepseek.toml')),
  'from-a-stranger.wasm': async () => fs.readFileSync(await guest('deepseek_fix')),
};

const hashOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex').slice(0, 12)}`;

async function redesigned(part) {
  const site = world.site('deepseek').reply(ANSWER);
  await site.set({ rename: [part] });
  return site;
}

afterEach(() => fs.rmSync(path.join(world.home.state, 'plugins'), { recursive: true, force: true }));

for (const [name, read] of Object.entries(FIXES)) {
  test(`a waiting step goes on when ${name} lands, with one send and one host`, async () => {
    const [site, fix] = await Promise.all([redesigned('answer'), read()]);
    const run = world.spawn([...ASK, '--wait-for-fix', '2m']);
    await run.printed(/waiting for a fix.*answer/);
    const host = await world.home.hostPid();

    const file = world.home.write(`state/plugins/${name}`, fix.subarray(0, fix.length - 9));
    const [problem] = (await world.run(['doctor', '--json'])).json.checks.filter((check) => check.name === 'plugins');
    assert.ok(problem.status === 'warn' && problem.detail.startsWith(file), problem.detail);
    world.home.write(file, fix);

    const [step] = (await run.done).json.steps;
    assert.deepEqual([step.answer, step.trust, step.attempts.length], [ANSWER, 'FULL', 1]);
    assert.ok(step.attempts[0].plugin.endsWith(hashOf(fix)), step.attempts[0].plugin);
    assert.equal(site.received.length, 1);
    assert.equal(await world.home.hostPid(), host);
  });
}

test('resume reads the answer of a run that failed before the fix came', async () => {
  const site = await redesigned('answer');
  const failed = await world.run(ASK);
  const { outcome, element, sent, plugin: embedded } = failed.json.steps[0].attempts[0];
  assert.deepEqual([failed.status, outcome, element, sent], [2, 'page_changed', 'answer', 'yes']);

  assert.equal((await world.run(['plugin', 'add', await guest('deepseek_fix')])).status, 0);
  const resumed = await world.run(['resume', failed.json.run_id, '--json']);
  assert.deepEqual([resumed.status, resumed.json.steps[0].answer], [0, ANSWER]);
  assert.equal(site.received.length, 1);

  await world.run(['plugin', 'remove', 'deepseek']);
  await site.set({ rename: undefined });
  const { attempt } = await world.ask('deepseek', 'And now?');
  assert.deepEqual([attempt.outcome, attempt.plugin], ['answered', embedded]);
});

test('a fix for the editor lets a step that has sent nothing send once', async () => {
  const site = await redesigned('editor');
  const run = world.spawn([...ASK, '--wait-for-fix', '2m']);
  await run.printed(/waiting for a fix.*editor/);
  assert.equal(site.received.length, 0);
  world.home.write('state/plugins/deepseek.toml', '[selectors]\neditor = ".redesigned-editor"');
  assert.equal((await run.done).json.steps[0].answer, ANSWER);
  assert.equal(site.received.length, 1);
});

test('swaps during a running plan lose no step', async () => {
  assert.deepEqual(await swapDuringPlans(world, world.home, { swaps: 6, perStep: 2 }), { swaps: 6, steps: 3, versionsUsed: 3 });
});
