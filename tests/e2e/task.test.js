// `task`: the worker's four states, routing and the two reviews.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useWorld } from '../support/index.js';

const world = useWorld();
const task = (...flags) => world.run(['task', 'Write the notes', '--provider', 'mimo', '--json', ...flags]);
const ids = (run) => run.steps.map((step) => step.id);
const PASS = '**Verdict**: PASS';
const FAIL = '**Verdict**: FAIL\n\n**Findings**\n\n- The date is missing.';

test('the prompt has the five parts, and concerns come after the work', async () => {
  const mimo = world.site('mimo').reply('The notes.\n\n**DONE_WITH_CONCERNS**：the dates are guesses');
  const parts = { context: 'for 2.0', goal: 'be short', constraint: 'no jargon', format: 'a list', 'done-when': 'all is in' };
  const { status, json } = await task(...Object.entries(parts).flatMap(([flag, text]) => [`--${flag}`, text]));
  assert.equal(status, 0);
  for (const text of Object.values(parts)) assert.ok(mimo.received[0].text.includes(text), text);
  assert.deepEqual(json.result, { status: 'DONE_WITH_CONCERNS', detail: 'the dates are guesses', answer: 'The notes.', reviews: [] });
  assert.match((await world.run(['show', json.run_id])).stdout, /with concerns\.\n\n## Result\n\nThe notes\.\n\n## Concerns\n\nthe dates are guesses/);
});

test('a question waits without holding a slot, and the reply goes to the same chat', async () => {
  const home = world.newHome({ config: 'max_parallel = 1' });
  const mimo = world.site('mimo').once('NEEDS_CONTEXT: which version?', 'Free.', 'Notes for 2.0.\n\nDONE');
  const waiting = await home.run(['task', 'Write the notes', '--provider', 'mimo']);
  assert.equal(waiting.status, 3);
  assert.match(waiting.stdout, /NEEDS_CONTEXT: which version\?[^]*tabcouncil reply 1/);
  assert.equal((await home.ask('mimo', 'Are you free?')).step.answer, 'Free.');
  const { status, json } = await home.run(['reply', '1', 'Version 2.0', '--json']);
  assert.deepEqual([status, json.result.answer, json.receipt.seq, ids(json)], [0, 'Notes for 2.0.', 2, ['work', 'work-2']]);
  assert.equal(mimo.received[2].chat, mimo.received[0].chat);
});

test('a missing marker is asked for once, and is never taken for DONE', async () => {
  const mimo = world.site('mimo').once('The notes.', 'DONE', 'The notes again.', 'As I said.');
  assert.deepEqual((await task()).json.result, { status: 'DONE', detail: null, answer: 'The notes.', reviews: [] });
  const { status, json } = await task();
  assert.deepEqual([status, json.result.status, mimo.received.length], [3, 'BLOCKED', 4]);
});

test('a blocked task can move to another provider, which is told everything', async () => {
  world.site('mimo').reply('BLOCKED: I cannot browse');
  const deepseek = world.site('deepseek').reply('The notes.\n\nDONE');
  const { run_id: id } = (await task()).json;
  assert.match((await world.run(['show', id])).stdout, /BLOCKED: I cannot browse[^]*--provider[^]*--tier[^]*stop/);
  const { json } = await world.run(['reply', id, 'Use the changelog', '--provider', 'deepseek', '--json']);
  assert.equal(json.result.status, 'DONE');
  assert.match(deepseek.received[0].text, /Write the notes/);
  assert.match(deepseek.received[0].text, /Use the changelog/);
});

test('a large task goes to the background and says why, unless told otherwise', async () => {
  world.site('mimo').reply('DONE\n\nThe notes.');
  const large = await task('--steps', '4');
  assert.deepEqual([large.status, large.json.state, large.json.receipt], [0, 'running', null]);
  assert.match(large.stderr, /in the background, as it has 4 steps[^]*the standard tier/);
  assert.equal((await world.run(['wait', large.json.run_id])).status, 0);
  assert.equal((await task('--steps', '4', '--foreground')).json.state, 'done');
});

test('the quality review runs only after the spec review passes, and findings go back to the worker', async () => {
  const mimo = world.site('mimo').once('Draft one.\n\nDONE', 'Draft two.\n\nDONE');
  const gemini = world.site('gemini').once(FAIL).reply(PASS);
  const { json } = await task('--review');
  assert.deepEqual(ids(json), ['work', 'spec-review', 'work-2', 'spec-review-2', 'quality-review-2']);
  assert.deepEqual([json.result.status, json.result.answer], ['DONE', 'Draft two.']);
  assert.deepEqual(json.result.reviews.map(({ phase, pass }) => [phase, pass]), [['spec', false], ['spec', true], ['quality', true]]);
  assert.match(mimo.received[1].text, /The date is missing/);
  assert.equal(new Set(gemini.received.map(({ chat }) => chat)).size, 3);
});

test('reviews are bounded, and work that never passed is not plain DONE', async () => {
  const home = world.newHome({ config: 'chain = ["mimo"]\n[task]\nmax_review_rounds = 1' });
  world.site('mimo').once('Draft one.\n\nDONE', FAIL, 'Draft two.\n\nDONE', FAIL);
  const { json } = await home.run(['task', 'Write the notes', '--review', '--json']);
  assert.deepEqual([json.result.status, json.steps.length], ['DONE_WITH_CONCERNS', 4]);
  assert.match(json.result.detail, /The date is missing/);
  assert.match(json.steps[1].notes.join(), /not independent/);
});
